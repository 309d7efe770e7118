import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import bayesreg as br

ALLERGY = br.datasets.allergy()


@pytest.fixture(autouse=True)
def _close_figures():
    yield
    plt.close("all")


@pytest.fixture(scope="module")
def groups():
    rng = np.random.default_rng(1)
    data = pd.DataFrame({"x": rng.uniform(1, 9, 31), "z": rng.normal(size=31)})
    data["g"] = pd.Categorical(np.resize(["low", "high"], 31), ["low", "high"])
    data["w"] = rng.uniform(0.5, 2, 31)
    data["y"] = 20 + data.x + 2 * data.z + 5 * (data.g == "high") + rng.normal(size=31)
    return data


def flat(formula, data, **options):
    """Under the reference prior, every band is that of least squares."""
    return br.Model(formula, data, prior=br.Prior.reference(), **options).fit(seed=1)


def ends(band, x):
    vertices = band.get_paths()[0].vertices
    heights = vertices[vertices[:, 0] == x, 1]
    return heights.min(), heights.max()


def legend(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


def test_line_and_both_bands_are_the_textbooks():
    (ax,) = br.plot.line(flat("time ~ dose", ALLERGY), prob=0.9).axes
    points, observation, line = ax.collections
    x, y = ALLERGY.dose, ALLERGY.time
    slope, intercept = np.polyfit(x, y, 1)
    reach = stats.t(8).ppf(0.95) * np.std(y - intercept - slope * x, ddof=2)
    leverage = 1 / 10 + (9 - x.mean()) ** 2 / (10 * x.var(ddof=0))
    centre, signs = intercept + slope * 9, np.array([-1, 1])

    assert_allclose(points.get_offsets(), ALLERGY)
    assert_allclose(ax.lines[0].get_ydata(), intercept + slope * ax.lines[0].get_xdata())
    assert_allclose(ends(line, 9), centre + signs * reach * leverage**0.5)
    assert_allclose(ends(observation, 9), centre + signs * reach * (1 + leverage) ** 0.5)
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("dose", "time")
    assert legend(ax) == ["posterior mean", "90% for the line", "90% for a new observation"]


def test_groups_get_a_line_each_and_points_move_to_the_held_values(groups):
    (ax,) = br.plot.line(flat("y ~ g + x + z", groups), at={"z": 1}).axes
    high = (groups.g == "high").to_numpy()
    b = np.linalg.lstsq(np.c_[np.ones(31), high, groups.x, groups.z], groups.y)[0]

    for k, line in enumerate(ax.lines):
        assert_allclose(line.get_ydata(), b[0] + b[1] * k + b[2] * line.get_xdata() + b[3])
    moved = np.c_[groups.x, groups.y + b[3] * (1 - groups.z)]
    assert_allclose(ax.collections[0].get_offsets(), moved[~high])
    assert_allclose(ax.collections[3].get_offsets(), moved[high])
    assert legend(ax)[:2] == ["g = low", "g = high"]
    assert ax.get_title("left").startswith("At z = 1;")


def test_a_category_on_the_axis_shows_each_levels_mean(groups):
    (ax,) = br.plot.line(flat("y ~ g", groups)).axes
    assert [label.get_text() for label in ax.get_xticklabels()] == ["low", "high"]
    assert_allclose(ax.lines[0].get_ydata(), groups.groupby("g").y.mean())


@pytest.mark.parametrize("formula", ["y ~ C(k)", "y ~ x + C(k)", "y ~ C(k // 2)"])
def test_numbers_declared_as_categories_are_drawn_only_where_they_exist(groups, formula):
    data = groups.assign(k=np.resize([0, 4, 10], 31))
    fit = flat(formula, data)
    (ax,) = br.plot.line(fit, "k").axes
    expected = fit.predict({"k": [0, 4, 10], "x": [data.x.median()] * 3})["mean"]
    assert_allclose(ax.lines[0].get_ydata(), expected)


def test_transforms_and_offsets_are_undone_on_request(groups):
    fit = flat("log(y) ~ log(x) + offset(z)", groups)
    slope, intercept = np.polyfit(np.log(groups.x), np.log(groups.y) - groups.z, 1)
    held = groups.z.median()
    (ax,) = br.plot.line(fit, original_scale=True).axes
    x, y = ax.lines[0].get_data()

    assert_allclose(y, np.exp(intercept + held) * x**slope)
    assert_allclose(ax.collections[0].get_offsets()[:, 1], groups.y * np.exp(held - groups.z))
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("x", "y")
    assert br.plot.line(fit).axes[0].get_ylabel() == "log(y)"


def test_a_weighted_band_is_for_the_median_weight(groups):
    fit = flat("y ~ x", groups, weights=groups.w.to_numpy())
    points, observation, _ = br.plot.line(fit).axes[0].collections
    expected = fit.predict([groups.x.max()], weights=groups.w.median())
    assert_allclose(ends(observation, groups.x.max()), expected[["lower", "upper"]].iloc[0])
    assert_allclose(points.get_sizes() / points.get_sizes()[0], groups.w / groups.w[0])


def test_student_t_shows_the_robust_line_and_names_the_outlier():
    data = ALLERGY.assign(time=[*ALLERGY.time[:9], 200]).set_axis(list("abcdefghij"))
    fit = br.Model("time ~ dose", data, errors=br.StudentT(3)).fit(seed=1)
    x, y = br.plot.line(fit).axes[0].lines[0].get_data()
    assert_allclose(np.polyfit(x, y, 1)[::-1], fit.summary()["mean"][:2])

    (ax,) = br.plot.row_weights(fit).axes
    drawn = np.vstack([each.get_offsets() for each in ax.collections])
    assert_allclose(drawn, np.c_[np.arange(10), fit.row_weights()])
    assert [text.get_text() for text in ax.texts] == ["j"]


def test_many_rows_are_sampled_from_end_to_end():
    x = np.arange(50_000.0)
    (ax,) = br.plot.line(br.rls(x, 2 * x + np.sin(x)).fit(seed=1)).axes
    drawn = np.asarray(ax.collections[0].get_offsets())
    assert_allclose(drawn[:, 1], 2 * drawn[:, 0] + np.sin(drawn[:, 0]))
    assert stats.kstest(drawn[:, 0], stats.uniform(0, 50_000).cdf).pvalue > 0.01
    assert ax.get_title("left") == "A sample of the 50,000 rows is drawn, with the extremes."


@pytest.mark.parametrize("seed", [0, 1, 42])
def test_the_sample_is_independent_of_simulated_data(seed):
    x, y = np.random.default_rng(seed).random((2, 20_000))
    drawn = br.plot.line(br.rls(x, y).fit(seed=1)).axes[0].collections[0].get_offsets()
    assert np.mean(drawn[:, 0]) == pytest.approx(0.5, abs=4 / (12 * len(drawn)) ** 0.5)


@pytest.mark.parametrize("streamed", [False, True])
def test_a_sample_keeps_rare_levels_and_outliers(streamed, tmp_path, monkeypatch):
    monkeypatch.setattr("bayesreg.files.worth_streaming", lambda path: streamed)
    monkeypatch.setattr("bayesreg.files.reading.BATCH_ROWS", 7000)
    x, noise = np.random.default_rng(0).normal(size=(2, 50_000))
    data = pd.DataFrame({"x": x, "y": x + noise, "g": "common"})
    data.loc[[11, 22_222, 44_444], "g"] = "rare"
    data.loc[[123, 33_333], "y"] = [80, -70]
    data.to_csv(tmp_path / "data.csv", index=False)
    (ax,) = br.plot.line(flat("y ~ x + g", tmp_path / "data.csv")).axes
    common, rare = (np.asarray(ax.collections[k].get_offsets()) for k in (0, 3))

    assert_allclose(rare, data.loc[data.g == "rare", ["x", "y"]])
    assert_allclose(common.min(axis=0), [x.min(), -70])
    assert_allclose(common.max(axis=0), [x.max(), 80])
    assert len(common) < 3100


@pytest.mark.parametrize(("count", "wide"), [(3, True), (4, False)])
def test_wide_bands_give_way_to_many_groups(groups, count, wide):
    data = groups.assign(g=np.resize(list("abcd")[:count], 31))
    (ax,) = br.plot.line(flat("y ~ x + g", data)).axes
    assert len(ax.collections) == count * (2 + wide)
    assert ("95% for a new observation" in legend(ax)) == wide


def test_rls_against_rpo_runs_back_to_the_origin():
    fits = {"RLS": flat("time ~ dose", ALLERGY), "_RPO": flat("time ~ 0 + dose", ALLERGY)}
    (ax,) = br.plot.lines(fits).axes
    rls, rpo = (line.get_xydata()[[0, -1]] for line in ax.lines)
    through_origin = ALLERGY.dose @ ALLERGY.time / (ALLERGY.dose @ ALLERGY.dose)
    assert_allclose(rls[:, 1], np.polyval(np.polyfit(ALLERGY.dose, ALLERGY.time, 1), [0, 9]))
    assert_allclose(rpo, [[0, 0], [9, 9 * through_origin]])
    assert legend(ax)[:2] == ["RLS", "_RPO"]


def test_lines_are_not_stretched_to_a_distant_origin():
    far = ALLERGY.assign(dose=ALLERGY.dose + 1000)
    (ax,) = br.plot.lines({"RPO": flat("time ~ 0 + dose", far)}).axes
    assert ax.lines[0].get_xdata()[0] == 1003


def test_the_users_axes_are_used_and_names_are_not_typeset():
    data = ALLERGY.set_axis([r"R$ \oops US$", "$_$"], axis=1)
    figure, (left, right) = plt.subplots(1, 2)
    assert br.plot.line(br.rls(data.iloc[:, 0], data.iloc[:, 1]).fit(), ax=right) is figure
    figure.canvas.draw()  # raises if either name is read as mathematics
    assert (len(left.lines), len(right.lines)) == (0, 1)


@pytest.mark.parametrize(
    ("draw", "message"),
    [
        (lambda fit: br.plot.line(fit.model), "takes a Fit, as from model.fit"),
        (lambda fit: br.plot.line(fit, "X"), "Did you mean 'x'"),
        (lambda fit: br.plot.line(fit, "g", by="x"), "x has 31 values"),
        (lambda fit: br.plot.line(fit, "x", at={"x": 1}), "different predictors"),
        (lambda fit: br.plot.line(fit, at={"g": "middle"}), "No level named 'middle'"),
        (lambda fit: br.plot.line(fit, "g", at={"x": "one"}), "must be a finite number"),
        (lambda fit: br.plot.line(fit, prob=95), "between 0 and 1"),
        (lambda fit: br.plot.line(fit, ax=plt.figure()), "one Matplotlib Axes"),
        (lambda fit: br.plot.line(flat("time ~ 1", ALLERGY)), "no predictor"),
        (lambda fit: br.plot.lines([fit]), "fits by name"),
        (lambda fit: br.plot.row_weights(fit), "StudentT"),
    ],
)
def test_mistakes_are_named(groups, draw, message):
    with pytest.raises(br.BayesregError, match=message):
        draw(flat("y ~ x + g", groups))


def test_lines_on_different_scales_need_the_original_one(groups):
    fits = {"plain": flat("y ~ x", groups), "logs": flat("log(y) ~ x", groups)}
    with pytest.raises(br.BayesregError, match="different responses: y, log"):
        br.plot.lines(fits)
    x, y = br.plot.lines(fits, original_scale=True).axes[0].lines[1].get_data()
    assert_allclose(np.log(y), np.polyval(np.polyfit(groups.x, np.log(groups.y), 1), x))


def test_a_notebook_shows_a_plot_once(monkeypatch):
    """The inline backend shows the cell's value, and then whichever figures are still open."""
    from IPython.core.formatters import HTMLFormatter

    monkeypatch.setattr("matplotlib.get_backend", lambda **_: "module://matplotlib_inline")
    figure = br.plot.line(flat("time ~ dose", ALLERGY))
    assert plt.fignum_exists(figure.number)
    assert HTMLFormatter()(figure) is None
    assert not plt.fignum_exists(figure.number)
