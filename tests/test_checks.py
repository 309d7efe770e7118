import numpy as np
import pytest
from scipy import signal, stats

import bayesreg as br


def simulated(rng, n, misfit=None):
    x, z, e = rng.uniform(0, 4, n), rng.normal(size=n), rng.normal(size=n)
    errors = {
        None: e,
        "curvature": e + (x - 2) ** 2,
        "unequal spread": e * (0.2 + x),
        "skew": rng.exponential(size=n),
        "heavy tails": rng.standard_t(2, n),
        "serial correlation": signal.lfilter([1], [1, -0.7], e),
    }
    return np.c_[x, z], 1 + 2 * x + z + errors[misfit]


@pytest.mark.parametrize("n", [150, 12_000])
@pytest.mark.parametrize(
    "misfit", ["curvature", "unequal spread", "skew", "heavy tails", "serial correlation"]
)
def test_each_misfit_is_flagged(misfit, n):
    result = br.rls(*simulated(np.random.default_rng(1), n, misfit)).fit(seed=1).check()
    assert result.loc[misfit, "alarm"]
    assert not result.ok
    assert ("StudentT" in repr(result)) == result.loc["heavy tails", "alarm"]


@pytest.mark.parametrize(
    ("n", "runs"),
    [(6, 200), (10, 200), (60, 200), pytest.param(10_000, 300, marks=pytest.mark.calibration)],
)
def test_sound_data_rarely_raises_an_alarm(n, runs):
    rng, results = np.random.default_rng(n), []
    for seed in range(runs):
        (X, y), w = simulated(rng, n), rng.uniform(0.5, 2, n)
        y = X.sum(axis=1) + rng.normal(size=n) / np.sqrt(w)
        results.append(br.rls(X, y, weights=w).fit(seed=seed, draws=50).check())
    assert np.mean([not each.ok for each in results]) <= 0.1
    for name in ("skew", "serial correlation"):
        assert (
            stats.kstest([each.loc[name, "p_value"] for each in results], "uniform").pvalue > 0.001
        )


@pytest.mark.parametrize(
    ("prior", "alarm"),
    [
        (br.Prior(slopes=br.Normal(0, sd=0.01)), "line"),
        (br.Prior(sigma=0.3), "sigma"),
        (br.Prior(sigma=4), "sigma"),
    ],
)
def test_a_prior_that_forces_a_misfit_is_flagged(prior, alarm):
    assert (
        br.rls(*simulated(np.random.default_rng(1), 50), prior=prior)
        .fit(seed=1)
        .check()
        .loc[alarm, "alarm"]
    )


def test_the_users_own_statistics():
    X, y = simulated(np.random.default_rng(1), 100)
    fit = br.rls(X, y.round()).fit(seed=1)
    result = fit.check({"distinct": lambda y: len(np.unique(y)), "mean": np.mean})
    assert result.loc[["distinct", "mean"], "alarm"].tolist() == [True, False]
    assert result.loc["mean", "statistic"] == y.round().mean()
    with pytest.raises(br.BayesregError, match="one finite number"):
        fit.check({"sorted": np.sort})


def test_a_model_of_groups_has_no_curvature_to_find():
    y = np.random.default_rng(1).normal(size=30)
    result = br.Model("y ~ g", {"y": y, "g": list("abc") * 10}).fit(seed=1).check()
    assert result.loc["curvature", "p_value"] == 1
