"""An average as a Fit: its draws, predictions, comparison and plot."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

import bayesreg as br
from bayesreg.averaging import AveragedModel
from bayesreg.engines.draws import Draws
from bayesreg.plot.averaging import inclusion

PRIOR, SIZE = br.Prior.zellner(20), 40_000


@pytest.fixture(scope="module")
def data():
    rng = np.random.default_rng(4)
    data = pd.DataFrame(rng.uniform(1, 5, (60, 2)), columns=["a", "b"])
    data["group"] = np.resize(["p", "q", "r"], 60)
    signal = 5 + 0.3 * data.a + 0.15 * data.b + 0.6 * (data.group == "q")
    return data.assign(y=signal + rng.normal(size=60))


@pytest.fixture(scope="module")
def averaged(data):
    return br.average("y ~ a + b", data, prior=PRIOR, draws=SIZE // 4, seed=1)


@pytest.fixture(scope="module")
def parts(data, averaged):
    """Each model's probability, and its own fit by the exact engine."""
    return [
        (probability, br.Model(f"y ~ {name}", data, prior=PRIOR).fit())
        for name, probability in averaged.models().probability.items()
    ]


def assert_share(found, wanted):
    assert_array_equal(abs(found - wanted) <= 4 * np.sqrt(wanted * (1 - wanted) / SIZE), True)


@pytest.mark.parametrize("prior", [None, br.Prior.zellner(2), br.Prior.zellner_siow()])
def test_draws_have_the_exact_moments_and_inclusion(data, prior):
    found = br.average("y ~ a + b + group", data[:14], prior=prior, draws=SIZE // 4, seed=1)
    posterior, summary = found.posterior, found.summary()
    draws = np.dstack([posterior.beta, posterior.sigma, posterior.sigma2]).reshape(SIZE, -1)
    squares = (draws - summary["mean"].to_numpy()) ** 2
    for values, wanted in [(draws, summary["mean"]), (squares, summary.sd**2)]:
        assert (abs(values.mean(axis=0) - wanted) < 4 * stats.sem(values)).all()
    present = posterior.beta.to_series().unstack() != 0
    assert_array_equal(present["group[T.q]"], present["group[T.r]"])
    assert_share(present[["a", "b", "group[T.q]"]].mean().to_numpy(), found.inclusion.to_numpy())


def test_predictions_are_those_of_the_mixture(averaged, parts):
    new = pd.DataFrame({"a": [0.0, 9.0], "b": [8.0, 1.0]}, index=["first", "second"])
    found = averaged.predict(new)
    assert_allclose(found["mean"], sum(p * fit.predict(new)["mean"] for p, fit in parts))

    def mass_below(values, noise):
        rows = new.assign(Intercept=1.0)
        return sum(
            p
            * fit.problem.exact.linear(rows[list(fit.model.coefficients)].values, noise).cdf(values)
            for p, fit in parts
        )

    assert_share(mass_below(found.mean_lower.to_numpy(), 0.0), 0.025)
    assert_share(mass_below(found.upper.to_numpy(), 1.0), 0.975)


def test_a_term_left_out_is_on_neither_side_of_zero(averaged, parts):
    having = [(p, fit) for p, fit in parts if "b" in fit.model.coefficients]
    for side in ({"lower": 0}, {"upper": 0}):
        wanted = sum(p * fit.probability("b", **side) for p, fit in having)
        assert_share(averaged.probability("b", **side), wanted)
    assert_share(averaged.probability("b", -1e-12, 1e-12), 1 - averaged.inclusion["b"])


def test_rope_leaves_the_mass_at_zero_on_neither_side(averaged):
    table = averaged.rope("b", -0.1, 0)
    expected = [averaged.probability("b", *ends) for ends in [(None, -0.1), (-0.1, 0), (0, None)]]
    assert table.iloc[0].tolist() == expected
    assert_share(sum(expected), averaged.inclusion["b"])
    assert "does not decide" in repr(table)
    assert "is at exactly 0" in repr(table)


def test_terms_and_levels_are_read_as_a_plain_fit_reads_them(data):
    found = br.average("y ~ a + I(a**2)", data)
    assert found.bayes_factor("I(a^2)") == found.bayes_factor("beta[I(a ** 2)]")
    with pytest.warns(br.BayesregWarning, match="both 'P' and 'p'"):
        br.average("y ~ a + group", data.replace({"q": "P"}))


def test_the_density_leaves_out_the_spike(averaged):
    at = np.linspace(-1, 1, 2001)
    density, slab = averaged.density("b", at), (averaged.posterior.beta.sel(coef="b") != 0).mean()
    # A kernel estimate's area is 1 but for the half bins at its ends.
    assert np.trapezoid(density, at) == pytest.approx(slab.item(), rel=1e-3)
    assert density.idxmax() > 0.05


def test_loo_and_compare_score_the_mixture(data, averaged, parts):
    """1/p(y_i | y_−i) is the average of each model's own, which the exact engine gives."""
    wanted = -np.log(sum(p * np.exp(-fit.loo().elpd_i) for p, fit in parts)).sum().item()
    ratios = np.exp(-averaged.idata.log_likelihood.y.to_numpy()).reshape(SIZE, -1)
    mcse = stats.sem((ratios / ratios.mean(axis=0)).sum(axis=1))
    assert averaged.loo().elpd == pytest.approx(wanted, abs=4 * mcse)
    full = br.Model("y ~ a + b", data, prior=PRIOR).fit()
    assert abs(full.loo().elpd - wanted) > 8 * mcse
    table = br.compare({"average": averaged, "full": full})
    assert table.elpd["average"] == pytest.approx(wanted, abs=4 * mcse)
    assert table.probability.isna().all()


def test_the_layout_is_that_of_a_fit(data):
    found = br.average("y ~ a + group", data, seed=1)
    fit = br.Model("y ~ a + group", data, prior=br.Prior.reference()).fit()
    assert found.idata.groups == fit.idata.groups
    for group in fit.idata.children:
        assert found.idata[group].sizes == fit.idata[group].sizes
        assert list(found.idata[group].data_vars) == list(fit.idata[group].data_vars)
    assert found.summary().index.equals(fit.summary().index)
    assert found.summary().columns.equals(fit.summary().columns)


def test_checks_pass_sound_data_and_catch_a_curve(data):
    assert br.average("y ~ a + b + group", data, seed=1).check().ok
    curved = data.assign(y=data.y + (data.a - 3) ** 2)
    assert br.average("y ~ a + b + group", curved, seed=1).check().alarm["curvature"]


def test_update_and_with_prior_equal_averaging_afresh(data, averaged):
    first = br.average("y ~ a + b", data[:25], prior=PRIOR)
    assert_allclose(first.update(data[25:]).inclusion, averaged.inclusion)
    assert_allclose(
        averaged.model.with_prior(None).fit().inclusion, br.average("y ~ a + b", data).inclusion
    )


def test_an_average_is_rebuilt_from_its_design_options_and_draws(data):
    first = br.average("y ~ a + b + group", data, model_prior="beta-binomial", always="b")
    model = AveragedModel.from_design(first.problem.design, **first.model.options)
    draws = Draws(first.draws.beta, first.draws.sigma2)
    assert repr(model.with_draws(draws, first.settings)) == repr(first)
    assert model.fit(seed=first.seed).posterior.equals(first.posterior)
    assert "In every model: b." in repr(first)


def test_a_saved_average_loads_as_an_average(data, tmp_path):
    first = br.average("y ~ a * group + b", data, prior=PRIOR, always="b", draws=10)
    first.save(tmp_path / "average.nc")
    assert repr(br.load(tmp_path / "average.nc")) == repr(first)


@pytest.mark.parametrize(
    "ask",
    [
        lambda average: average.log_evidence(),
        lambda average: average.bayes_factor("Intercept"),
        lambda average: average.model.prior,
        lambda average: average.model.to_pymc(),
        lambda average: average.model.validate(),
        lambda average: average.model.prior_predictive(),
        lambda average: average.model.fit("gibbs"),
    ],
)
def test_nothing_answers_for_the_full_model_alone(averaged, ask):
    with pytest.raises(br.BayesregError):
        ask(averaged)


def test_the_plot_ranks_the_terms(data):
    found = br.average("y ~ b + a + group", data, always="group")
    figure = inclusion(found)
    (ax,), ranked = figure.axes, found.inclusion.sort_values(ascending=False)
    assert [label.get_text() for label in ax.get_yticklabels()] == list(ranked.index)
    assert_allclose([bar.get_width() for bar in ax.patches], ranked)
    assert_allclose([mark[0, 0] for mark in ax.collections[0].get_segments()], [1, 0.5, 0.5])
    plt.close(figure)
