"""Dates, empty cells and typed files, through the parts of the library that are built on data."""

import matplotlib.dates
import numpy as np
import pandas as pd
import polars as pl
import pytest
from pytest import approx

import bayesreg as br
from bayesreg import plot
from bayesreg.report.recipe import section


@pytest.fixture
def data(six_rows):
    t = pd.date_range("2020-01-13", periods=6, freq="10D")
    return six_rows.assign(t=t, d=pd.to_timedelta([3, 1, 4, 1, 5, 9], unit="D"))


def test_a_line_is_drawn_against_the_dates(data):
    fit = br.Model("y ~ days(t)", data, prior=br.Prior.reference()).fit()
    x, y = plot.line(fit).axes[0].lines[0].get_xydata()[[0, -1]].T
    assert x == approx(matplotlib.dates.date2num(data.t.iloc[[0, -1]]))
    assert y == approx(9.173333 + 0.96 * np.array([1, 6]))


@pytest.mark.parametrize("formula", ["y ~ years(t) + days(d)", "days(d) ~ x"])
def test_a_reports_script_holds_the_times(data, formula):
    fit, names = br.Model(formula, data).fit(seed=1), {}
    exec(section(fit, [], None).blocks[-1].text, names)
    pd.testing.assert_frame_equal(names["fit"].summary(), fit.summary())


def test_a_duration_is_compared_and_held_out_in_days(data):
    def scores(left, table):
        first, second = (br.Model(f"{left} ~ {right}", table) for right in "x1")
        assert len(br.compare({"x": first.fit(), "1": second.fit()})) == 2
        return repr(first.holdout(replicates=3, seed=1, name="x"))

    in_days = data.assign(d=data.d.dt.days)
    assert scores("days(d)", data) == scores("I(d)", in_days)


def test_an_empty_cell_is_named_wherever_it_is_felt():
    data = pd.DataFrame({"g": list("aabbcc") * 2, "h": list("uvuvuu") * 2, "y": np.arange(12) % 5})
    model, cell = br.Model("y ~ g * h", data), "No row has g = c and h = v"
    with pytest.warns(br.BayesregWarning, match=cell):
        model.fit()
    for call in (
        model.ols,
        lambda: model.with_prior(br.Prior.reference()).fit(),
        lambda: model.with_prior(br.Prior.zellner()),
        lambda: br.average("y ~ g * h", data),
    ):
        with pytest.raises(br.BayesregError, match=cell):
            call()


def test_single_precision_is_collinear_under_student_t_errors_too():
    a, b, y = np.random.default_rng(0).uniform(1, 9, (3, 40)).astype(np.float32)
    model = br.Model("y ~ a + b + s", {"a": a, "b": b, "s": a + b, "y": y}, errors=br.StudentT())
    assert model.problem.system.rank == 3


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_a_file_from_polars_keeps_long_codes_and_sorts_levels(suffix, tmp_path):
    g, k = pl.Series(["z", "a"] * 3, dtype=pl.Categorical), [2**53, 2**53 + 1, None] * 2
    path = tmp_path / f"data.{suffix}"
    getattr(pl.DataFrame({"g": g, "k": k, "y": [1, 2, 3, 5, 4, 7]}), f"write_{suffix}")(path)
    assert br.Model("y ~ g", path).coefficients[1] == "g[T.z]"
    with pytest.warns(br.BayesregWarning, match="2 rows were dropped"):
        assert br.Model("y ~ C(k)", path).coefficients[1] == f"C(k)[T.{2**53 + 1}]"
