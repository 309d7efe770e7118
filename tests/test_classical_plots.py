"""What the least squares plots draw, against R's `plot.lm`."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import bayesreg as br
from bayesreg.plot import classical

X = np.array([1.2, 2.3, 2.9, 4.1, 5.5, 6.0, 7.2, 8.1, 9.4, 10.3, 11.0, 15.5])
Y = np.array([4.1, 5.9, 9.2, 6.8, 12.4, 16.1, 10.9, 15.8, 18.3, 14.2, 19.9, 23])


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


def named(ax):
    return {text.get_text() for text in ax.texts}


def test_diagnostics_draw_what_r_draws():
    residuals, qq, spread, cooks, leverage = classical.diagnostics(br.rls(X, Y), leverage=True).axes
    smooth = residuals.lines[0].get_ydata()[[0, 5, 11]]
    assert_allclose(smooth, [-1.307827438, 0.573062977, -1.092356559], rtol=1e-6)
    normal = qq.collections[0].get_offsets()[[0, 4, 11], 0]
    assert_allclose(normal, [-0.5485222827, 0.1046334556, -0.318639364])
    assert named(residuals) == named(spread) == {"3", "5", "9"}
    assert named(cooks) == named(leverage) == {"5", "9", "11"}


def test_a_spike_of_cooks_distance_stands_at_its_label():
    data = pd.DataFrame({"x": X, "y": Y}, np.arange(12) * 3 + 100)
    ax = classical.diagnostics(br.Model("y ~ x", data)).axes[3]
    assert [spike[0, 0] for spike in ax.collections[0].get_segments()] == list(data.index)
    assert {t.get_text(): t.xy[0] for t in ax.texts} == {"115": 115, "127": 127, "133": 133}


def test_users_text_is_not_typeset_and_leverage_one_is_left_out():
    data = pd.DataFrame({"$g_$": list("aaaaaabbbbbc"), "y": Y}, [f"${k}_$" for k in range(12)])
    figure = classical.diagnostics(br.Model("y ~ `$g_$`", data).fit(), labels=12)
    figure.canvas.draw()
    assert named(figure.axes[3]) == {rf"\${k}_\$" for k in range(11)}


def test_thinning_keeps_the_extremes():
    x, y = np.random.default_rng(0).normal(size=(2, 50_000))
    y[123] = 40
    ax = classical.diagnostics(br.rls(x, y)).axes[0]
    points = ax.collections[0].get_offsets()
    assert len(points) < 5000
    assert points[:, 1].max() == pytest.approx(40, abs=0.1)
    assert "123" in named(ax)


def test_the_line_against_the_mean():
    figure, ax = plt.subplots()
    assert classical.against_mean(br.rls(X, Y, weights=X).ols(), ax=ax) is figure
    mean, line = ax.lines
    assert_allclose(mean.get_ydata(), X @ Y / X.sum())
    fitted = np.polyval(np.polyfit(X, Y, 1, w=np.sqrt(X)), line.get_xdata())
    assert_allclose(line.get_ydata(), fitted)


def test_against_the_mean_with_a_category():
    model = br.Model("y ~ g", {"g": ["a"] * 6 + ["b"] * 6, "y": Y})
    (ax,) = classical.against_mean(model).axes
    assert ax.get_xlabel() == "Fitted values"
    assert_allclose(ax.lines[1].get_ydata(), [Y[:6].mean(), Y[6:].mean()])


def test_holdout_marks_each_mean():
    result = br.rls(X, Y).holdout({"RPO": br.rpo(X, Y)}, replicates=9, seed=1)
    errors, gaps = classical.holdout(result, "mae").axes
    means = result.summary().xs("mae", level="metric")["mean"].to_numpy()
    for ax, expected in (errors, means), (gaps, means[2:] - means[:2]):
        assert_allclose([m.get_xdata()[0] for m in ax.lines if m.get_marker() == "D"], expected)
    assert len(classical.holdout(br.rls(X, Y).holdout(replicates=3, seed=1)).axes) == 1
    with pytest.raises(br.BayesregError, match="metric must be one of"):
        classical.holdout(result, "r2")
