"""days() and years(): dates, times and durations as numbers."""

import datetime as dt

import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from pytest import approx

import bayesreg as br

# The earliest is not the first row, and only the last shows that the day comes first.
DATES = [dt.date(2020, *each) for each in [(3, 1), (2, 1), (4, 5), (6, 2), (12, 3), (12, 31)]]
DAYS = [29, 0, 64, 122, 306, 334]
BRAZILIAN = [f"{each:%d/%m/%Y}" for each in DATES]
Y = [3.1, 1.9, 5.2, 7.8, 17.1, 19.0]
SLOPE, INTERCEPT = np.polyfit(DAYS, Y, 1)
STAMPS = pd.to_datetime(DATES)


def fitted(formula, data, **options):
    return br.Model(formula, data, prior=br.Prior.reference(), **options).fit(draws=5)


def column(formula, values):
    return br.Model(formula, {"t": values, "y": Y}).problem.design.rows().X[:, 1].tolist()


@pytest.mark.parametrize(
    "values",
    [
        DATES,
        STAMPS,
        STAMPS.as_unit("ns"),
        STAMPS.tz_localize("America/Sao_Paulo"),
        STAMPS.to_period("D"),
        np.array(DATES, dtype="datetime64[D]"),
        pd.Categorical(STAMPS),
        pd.Series(DATES, dtype="date32[pyarrow]"),
        pd.Series(STAMPS).astype("timestamp[ms][pyarrow]"),
        pl.Series(DATES),
        pa.array(DATES),
        BRAZILIAN,
        pd.Categorical(BRAZILIAN),
        [f"{each:%m/%d/%Y}" for each in DATES],
        [each.isoformat() for each in DATES],
    ],
)
def test_time_counts_from_the_first_date(values):
    assert column("y ~ days(t)", values) == DAYS
    assert column("y ~ years(t)", values) == approx(np.divide(DAYS, 365.25))


HOURS = [6, 9, 12, 15, 18, 21]
DURATIONS = [dt.timedelta(hours=each) for each in HOURS]
CLOCKS = [dt.time(each) for each in HOURS]
TIMES = [
    *(DURATIONS, pd.to_timedelta(DURATIONS), pl.Series(DURATIONS), CLOCKS, pl.Series(CLOCKS)),
    [f"{each:%H:%M}" for each in CLOCKS],
    [f"{each}:00:00" for each in HOURS],
]


@pytest.mark.parametrize("values", TIMES)
def test_a_duration_or_a_time_of_day_counts_from_zero(values):
    assert column("y ~ I(24 * days(t))", values) == approx(HOURS)


@pytest.mark.parametrize(
    "values",
    [*TIMES, DATES, STAMPS, STAMPS.to_period("D"), BRAZILIAN, [f"0{k}/2020" for k in range(1, 7)]],
)
@pytest.mark.parametrize("right", ["t", "log(t)", "days(t) + t", "days(t) + I(t > 3)"])
def test_a_bare_date_or_time_is_an_error_that_shows_the_way(values, right):
    with pytest.raises(br.BayesregError, match=r"days\(t\) or years\(t\)"):
        column(f"y ~ {right}", values)


def test_ratios_are_not_taken_for_times():
    assert column("y ~ t", ["1:10", "70:30"] * 3) == [0, 1] * 3


@pytest.mark.parametrize(
    ("formula", "values", "message"),
    [
        ("y ~ years(t)", range(2001, 2007), "has 2001. A column of numbers needs neither"),
        ("y ~ days(t)", list("abcabc"), "need dates"),
        ("y ~ days(t)", [*BRAZILIAN[:5], "01/01/2021"], "reading={'dayfirst': True}"),
        ("y ~ days(t)", [*BRAZILIAN[1:], "12/31/2020"], "month first"),
        ("y ~ days(t + 1)", DATES, "one column of dates"),
    ],
)
def test_what_is_not_surely_a_date_is_refused(formula, values, message):
    with pytest.raises(br.BayesregError, match=message):
        column(formula, values)


@pytest.mark.parametrize(("dayfirst", "day"), [(True, 60), (False, 2)])
def test_the_order_can_be_stated(dayfirst, day):
    data = {"t": ["01/01/2020", "01/03/2020", "02/02/2020"], "y": Y[:3]}
    model = br.Model("y ~ days(t)", data, reading={"dayfirst": dayfirst})
    assert model.problem.design.rows().X[1, 1] == day


@pytest.mark.parametrize("partitions", [None, 3])
def test_new_rows_keep_the_origin_and_the_order_through_a_file(partitions, tmp_path):
    data = pd.DataFrame({"t": BRAZILIAN, "y": Y})
    fit = fitted("y ~ days(t)", dd.from_pandas(data, partitions) if partitions else data)
    fit.save(tmp_path / "fit.nc")
    expected = approx([INTERCEPT - 30 * SLOPE, np.nan], nan_ok=True)
    for each in (fit, br.load(tmp_path / "fit.nc")):
        for new in ("02/01/2020", "2020-01-02", dt.date(2020, 1, 2)):
            assert each.predict({"t": [new, None]})["mean"].tolist() == expected
        with pytest.raises(br.BayesregError, match="fitted on dates"):
            each.predict({"t": DURATIONS})
        with pytest.raises(br.BayesregError, match="need dates"):
            each.predict({"t": [30]})


def test_saved_rows_keep_their_dates_and_take_more(tmp_path):
    moments = STAMPS + pd.Timedelta(microseconds=1)
    fitted("y ~ days(t)", {"t": moments[2:], "y": Y[2:]}).save(tmp_path / "fit.nc")
    fit = br.load(tmp_path / "fit.nc").update({"t": moments[:2], "y": Y[:2]})
    assert fit.summary()["mean"][:2].tolist() == approx([INTERCEPT + 64 * SLOPE, SLOPE])
    assert set(fit.problem.design.rows().columns.frame().t) == set(moments)


def test_dates_as_levels_are_found_however_they_are_written():
    fit = fitted("y ~ 0 + C(t)", {"t": ["13/01/2020", "14/01/2020"] * 3, "y": Y})
    assert fit.predict({"t": [dt.date(2020, 1, 14)]})["mean"].item() == approx(np.mean(Y[1::2]))


def test_a_duration_can_be_the_response():
    durations = fitted("log(days(d)) ~ x", {"d": pd.to_timedelta(Y, unit="D"), "x": DAYS})
    numbers = fitted("log(d) ~ x", {"d": Y, "x": DAYS})
    assert durations.loo().elpd == approx(numbers.loo().elpd)
    np.testing.assert_allclose(
        *(each.predict(original_scale=True) for each in (durations, numbers))
    )
