"""The figures that R prints in the course's two texts, to their printed digits."""

import io
from decimal import Decimal
from urllib.error import URLError

import numpy as np
import pytest

import bayesreg as br


def printed_as(found, printed):
    for value, text in zip(np.ravel(found), printed.split(), strict=True):
        half_unit = 10.0 ** Decimal(text).as_tuple().exponent / 2
        assert abs(value - float(text)) <= half_unit, f"{value} is not {text}"


@pytest.fixture(scope="module")
def drinks(reference):
    return br.datasets.drinks(reference / "course/drinks.txt")


def test_allergy():
    fit = br.Model("time ~ dose", br.datasets.allergy()).ols()
    summary, working = fit.summary(), fit.working()
    printed_as([working["b0"], working["b1"]], "-1.070904645477 2.740831295844")
    printed_as([working["S_xx"], working["S_xy"]], "40.90000 112.10000")
    printed_as(summary.residuals, "-3.6333 -2.0128 -0.3741 2.0428 3.8851")
    printed_as(summary.coefficients.iloc[0, :4], "-1.0709 2.7509 -0.389 0.707219")
    printed_as(summary.coefficients.iloc[1, :4], "2.7408 0.4411 6.214 0.000255")
    printed_as([fit.sigma, fit.r2, fit.adj_r2], "2.821 0.8284 0.8069")
    printed_as([summary.f, *summary.f_df, summary.p], "38.62 1 8 0.0002555")
    printed_as(fit.anova().loc["dose"], "1 307.247 307.247 38.615 0.0002555")
    printed_as(fit.anova().iloc[1, :3], "8 63.653 7.957")
    printed_as(fit.tests().loc["Shapiro-Wilk", ["statistic", "p"]], "0.93227 0.4706")


def test_drinks_with_an_intercept(drinks):
    fit = br.Model("gar ~ temp", drinks).ols()
    summary = fit.summary()
    printed_as(summary.residuals, "-44.204 -8.261 3.518 10.796 33.540")
    printed_as(summary.coefficients.iloc[0, :4], "-19.1096 22.9195 -0.834 0.411")
    printed_as(summary.coefficients.iloc[1, :4], "5.9147 0.6736 8.780 1.57e-09")
    printed_as([fit.sigma, fit.r2, fit.adj_r2], "18.24 0.7336 0.7241")
    printed_as([summary.f, *summary.f_df, summary.p], "77.1 1 28 1.565e-09")
    printed_as([fit.aic, fit.bic, fit.working()["mean_y"]], "263.2736 267.4772 180")


def test_drinks_through_the_origin(drinks):
    fit = br.Model("gar ~ temp - 1", drinks).ols()
    summary = fit.summary()
    printed_as(summary.residuals, "-45.810 -10.537 3.503 11.979 30.267")
    printed_as(summary.coefficients.iloc[0, :3], "5.35904 0.09734 55.05")
    printed_as([fit.sigma, fit.r2, fit.adj_r2], "18.14 0.9905 0.9902")
    printed_as([summary.f, *summary.f_df], "3031 1 29")
    printed_as([fit.aic, fit.bic], "262.0094 264.8118")
    assert 0 < summary.p < 2e-16


def test_the_books_hundred_splits(drinks, reference):
    splits = np.loadtxt(reference / "course/drinks_train_rows.csv", delimiter=",")
    rival = {"RPO": br.Model("gar ~ temp - 1", drinks)}
    table = br.Model("gar ~ temp", drinks).holdout(rival, name="RLS", splits=splits).summary()
    printed_as(
        table.loc["RLS", "least_squares"],
        """145.9 301.4 362.1 386.7 455.0 815.2
        12.08 17.36 19.03 19.38 21.33 28.55
        9.09 13.18 15.58 15.69 17.74 23.90
        0.05020 0.07882 0.09314 0.09630 0.11129 0.17260
        0.05175 0.07675 0.09004 0.09256 0.10599 0.15168""",
    )
    printed_as(
        table.loc["RPO", "least_squares"],
        """137.8 271.6 349.6 365.4 453.6 779.3
        11.74 16.48 18.70 18.80 21.30 27.92
        9.416 12.881 14.654 15.100 17.413 23.279
        0.05161 0.07328 0.08879 0.09262 0.10925 0.16734
        0.05313 0.07366 0.08660 0.08836 0.10261 0.14754""",
    )


def test_the_line_through_two_points():
    line = br.Line.through((0, -3), (1.5, 0))
    assert (line.slope, line.intercept) == (2, -3)
    assert (line.general, line.intercepts) == ((2, -1, -3), (1.5, -3))
    for form in ("y = 2x - 3", "2x - y - 3 = 0", "x/1.5 + y/(-3) = 1"):
        assert form in repr(line)


def test_drinks_reads_the_books_address(monkeypatch):
    pages = {"https://filipezabala.com/data/drinks.txt": b"temp\tgar\n20.5\t100\n30.5\t150\n"}
    monkeypatch.setattr("urllib.request.urlopen", lambda url, timeout: io.BytesIO(pages[url]))
    assert br.datasets.drinks().to_dict("list") == {"temp": [20.5, 30.5], "gar": [100, 150]}


@pytest.mark.parametrize("answer", [URLError("no route"), TimeoutError(), b"<html>Moved</html>"])
def test_drinks_says_what_to_do_when_the_address_fails(monkeypatch, answer):
    def urlopen(url, timeout):
        if isinstance(answer, Exception):
            raise answer
        return io.BytesIO(answer)

    monkeypatch.setattr("urllib.request.urlopen", urlopen)
    with pytest.raises(br.BayesregError, match="pass its path"):
        br.datasets.drinks()
