"""The Gibbs samplers: their conditionals, their draws, and that broken ones would be caught."""

import subprocess
import sys

import numpy as np
import pytest
from calibration import BROKEN, calibration_p_value, geweke_gap
from oracle import PRIORS, example, two_modes
from pytest import approx
from scipy import stats

import bayesreg as br
from bayesreg.engines import gibbs


def joint_log_density(model):
    """PyMC's, as a function of β and σ²."""
    pymc_model = model.to_pymc()
    logp = pymc_model.compile_logp(jacobian=False, mode="FAST_COMPILE")
    return lambda beta, sigma2: logp({"beta": beta, "sigma2_log__": np.log(sigma2)})


class Recorder:
    """Stands in for the random generator, and for the conditionals, noting what they gave."""

    def __init__(self, monkeypatch):
        self.normals, self.gammas = [], []
        for name, log in [
            ("coefficient_conditional", self.normals),
            ("variance_conditional", self.gammas),
        ]:
            monkeypatch.setattr(gibbs, name, self.noting(getattr(gibbs, name), log))
        for name in ("blocked_chain", "one_at_a_time_chain"):
            monkeypatch.setattr(gibbs, name, getattr(gibbs, name).py_func)

    @staticmethod
    def noting(function, log):
        def noted(*arguments):
            log.append(function(*arguments))
            return log[-1]

        return noted


@pytest.mark.parametrize("blocked", [True, False])
@pytest.mark.parametrize("name", ["default", "vague", "joint", "conjugate"])
def test_each_conditional_is_proportional_to_pymcs_joint_density(monkeypatch, name, blocked):
    model = br.Model("y ~ x + z", example(), prior=PRIORS[name], weights="w")
    joint, recorder = joint_log_density(model), Recorder(monkeypatch)
    draws = gibbs.sample(
        model.problem, np.random.default_rng(0), 1, gibbs.Schedule(2, 0, 1), blocked=blocked
    )
    (before, after), sigma2 = draws.beta[0], draws.sigma2[0, 0]

    def assert_proportional(law, points, density):
        assert np.diff([density(each) for each in points]) == approx(
            np.diff(law.logpdf(points)), abs=1e-7
        )

    rotation = model.problem.exact.rotation
    for j, (mean, variance) in enumerate(recorder.normals[3:]):
        start, direction = np.r_[after[:j], 0, before[j + 1 :]], np.eye(3)[j]
        if blocked:
            u = np.linalg.solve(rotation.basis, after - rotation.base)
            start, direction = after - u[j] * rotation.basis[:, j], rotation.basis[:, j]
        law = stats.norm(mean, variance**0.5)
        assert_proportional(
            law, law.ppf([0.1, 0.4, 0.99]), lambda v, s=start, d=direction: joint(s + v * d, sigma2)
        )
    shape, scale = recorder.gammas[-1]
    assert_proportional(stats.invgamma(shape, scale=scale), [0.5, 1, 3], lambda v: joint(after, v))


@pytest.mark.parametrize("blocked", [True, False])
@pytest.mark.parametrize("name", PRIORS)
def test_gibbs_agrees_with_the_exact_posterior(name, blocked):
    model = br.Model("y ~ x + z", example(), prior=PRIORS[name], weights="w")
    result = model.validate(seed=1, nuts=False, blocked=blocked, draws=2500 if blocked else 15_000)
    assert result.ok, result


@pytest.mark.parametrize("blocked", [True, False])
def test_gewekes_joint_distribution_test(blocked):
    assert geweke_gap(blocked, 4000) < 4


@pytest.mark.parametrize("method", ["exact", "gibbs"])
def test_simulation_based_calibration(method):
    assert calibration_p_value(method, 300) > 0.001


@pytest.mark.parametrize("fault", BROKEN)
def test_a_broken_sampler_is_caught(monkeypatch, fault):
    BROKEN[fault](monkeypatch)
    model = br.Model("y ~ x + z", example(), prior=PRIORS["independent"])
    result = model.validate(seed=1, nuts=False, draws=1000)
    assert not result.ok
    assert "Gibbs misses the exact engine" in repr(result)
    with pytest.warns(br.BayesregWarning, match="misses the exact posterior"):
        model.fit("gibbs", seed=1)
    assert not geweke_gap(True, 600) < 4
    assert calibration_p_value("gibbs", 150) < 0.001


def test_one_at_a_time_mixes_slowly_and_says_so(six_rows):
    model = br.rls(six_rows.x + 50, six_rows.y)
    with pytest.warns(br.BayesregWarning, match="too few effective draws of beta"):
        slow = model.fit("gibbs", seed=1, blocked=False)
    assert (
        slow.summary()["ess_bulk"].iloc[1]
        < model.fit("gibbs", seed=1).summary()["ess_bulk"].iloc[1] / 20
    )


@pytest.mark.parametrize("chains", [1, 4])
def test_a_sampler_that_sits_in_one_mode_warns(chains):
    with pytest.warns(br.BayesregWarning, match="more than one mode"):
        two_modes().fit("gibbs", seed=1, chains=chains)


@pytest.mark.filterwarnings("ignore::bayesreg.BayesregWarning")
def test_burn_in_and_thinning_pick_from_one_chain(six_rows):
    model = br.Model("y ~ x", six_rows)
    whole = model.fit("gibbs", seed=1, chains=1, draws=40, burn_in=0).posterior.sigma2[0]
    picked = model.fit("gibbs", seed=1, chains=1, draws=10, burn_in=10, thin=3).posterior.sigma2[0]
    np.testing.assert_array_equal(picked, whole[12::3])


def test_a_seed_repeats_in_another_process_and_leaves_numpy_alone():
    code = (
        "import bayesreg as br; m = br.Model('time ~ dose', br.datasets.allergy())\n"
        "found = [m.fit(e, seed=7).idata.posterior_predictive.y[:, -1, 0].values.tolist()"
        " for e in ('exact', 'gibbs', 'nuts')]"
    )
    state, here = np.random.get_state()[1].copy(), {}  # noqa: NPY002
    exec(code, here)
    there = subprocess.run(
        [sys.executable, "-c", code + "\nprint(found)"], capture_output=True, text=True
    )
    assert there.stdout.strip() == str(here["found"]), there.stderr
    assert all(len(set(chains)) == 4 for chains in here["found"])
    np.testing.assert_array_equal(np.random.get_state()[1], state)  # noqa: NPY002


def test_a_fit_without_a_seed_remembers_the_one_it_used(six_rows):
    model = br.Model("y ~ x", six_rows)
    first = model.fit()
    assert model.fit(seed=first.seed).posterior.equals(first.posterior)
    assert not model.fit().posterior.equals(first.posterior)
