import arviz as az
import dask.dataframe as dd
import numpy as np
import pytest
import statsmodels.formula.api as smf
from oracle import COVARIANCE, MEAN, NOISE, PRIORS, example
from pytest import approx
from scipy import stats

import bayesreg as br
from bayesreg.data.rows import Rows


def fit(formula, data, prior=None):
    return br.Model(formula, data, prior=prior).fit(seed=1)


@pytest.mark.parametrize("term", ["Intercept", "z"])
@pytest.mark.parametrize("name", ["vague", "independent", "joint", "conjugate", "known sigma"])
def test_bayes_factor_is_the_savage_dickey_ratio(name, term):
    fitted, j = fit("y ~ x + z", example(), PRIORS[name]), ["Intercept", "x", "z"].index(term)
    prior = fitted.model.prior
    before = stats.norm(prior.mean[j], np.sqrt(prior.covariance[j, j]))
    if name == "conjugate":
        before = stats.t(
            2 * NOISE.shape, MEAN[j], np.sqrt(COVARIANCE[j, j] * NOISE.scale / NOISE.shape)
        )
    assert fitted.bayes_factor(term) == approx(
        before.pdf(0) / fitted.density(term, [0]).item(), rel=1e-7
    )


def test_the_g_prior_gives_its_closed_form():
    data = example(20).assign(g=list("abcd") * 5)

    def against_null(formula):
        classical = smf.ols(formula, data).fit()
        return classical.df_resid / 2 * np.log(8) - 19 / 2 * np.log(
            1 + 7 * (1 - classical.rsquared)
        )

    fits = {f: fit(f, data, br.Prior.zellner(7)) for f in ("y ~ x + g", "y ~ x")}
    expected = against_null("y ~ x + g") - against_null("y ~ x")
    assert fits["y ~ x + g"].bayes_factor("g", log=True) == approx(expected)
    assert fits["y ~ x"].bayes_factor("x", log=True) == approx(against_null("y ~ x"))
    table = br.compare(fits)
    assert table.loc["y ~ x", "probability"] == approx(1 / (1 + np.exp(expected)))
    assert table["log_evidence"].isna().all()


@pytest.mark.parametrize("other", ["scale(x) + g", "I(1000 - 3 * x) + C(g, Sum)", "0 + g + x"])
def test_default_bayes_factors_ignore_how_other_terms_are_coded(other):
    data = example(30).assign(g=list("abc") * 10)
    assert fit(f"y ~ {other} + z", data).bayes_factor("z") == approx(
        fit("y ~ x + g + z", data).bayes_factor("z")
    )


def test_a_model_can_be_set_against_no_coefficients_at_all(six_rows):
    fitted = fit("y ~ 0 + x", six_rows, br.Prior(slopes=br.Normal(0, sd=2), sigma=4))
    null = stats.norm(0, 4).logpdf(six_rows.y).sum()
    assert fitted.bayes_factor("x", log=True) == approx(fitted.log_evidence() - null)


@pytest.mark.parametrize("start", [0, 100])
def test_true_rpo_data_seldom_gives_evidence_for_rls(start):
    rng, x, misled = np.random.default_rng(2), start + np.arange(1.0, 11), 0
    for _ in range(100):
        y = 2 * x + rng.normal(size=10)
        fits = {"RLS": br.rls(x, y).fit(draws=4), "RPO": br.rpo(x, y).fit(draws=4)}
        probability = br.compare(fits)["probability"]
        odds = probability["RLS"] / probability["RPO"]
        assert odds == approx(fits["RLS"].bayes_factor("Intercept"))
        misled += odds > 3
    assert misled <= 5


def test_nesting_is_found_whatever_the_coding():
    data = example(20)
    table = br.compare({"small": fit("y ~ center(x)", data), "large": fit("y ~ x + z", data)})
    odds = table.loc["large", "probability"] / table.loc["small", "probability"]
    assert odds == approx(fit("y ~ x + z", data).bayes_factor("z"))


def test_models_that_are_not_nested_get_no_default_probabilities():
    table = br.compare({"x": fit("y ~ x", example()), "z": fit("y ~ z", example())})
    assert table["probability"].isna().all()
    assert "not nested" in repr(table)


def test_a_default_never_gives_odds_against_a_stated_prior_on_other_columns():
    stated = br.Prior(coefficients=br.Normal(0, sd=10), sigma2=NOISE)
    table = br.compare({"x": fit("y ~ x", example(), stated), "z": fit("y ~ x + z", example())})
    assert table["probability"].isna().all()


def test_streamed_models_are_found_to_be_nested():
    frame = dd.from_pandas(example(30), npartitions=2)
    table = br.compare({f: fit(f, frame) for f in ("y ~ x + z", "y ~ x")})
    odds = table.loc["y ~ x + z", "probability"] / table.loc["y ~ x", "probability"]
    assert odds == approx(fit("y ~ x + z", example(30)).bayes_factor("z"))


def test_levels_of_one_row_do_not_decide_the_verdict():
    rng = np.random.default_rng(0)
    level = np.r_[np.arange(60) % 3, 3:15]
    data = {"g": [f"g{k}" for k in level], "y": level % 3 + rng.normal(size=72)}
    table = br.compare({"groups": fit("y ~ g", data), "mean": fit("y ~ 1", data)})
    assert table.index[0] == "mean"
    assert table.notes[0].startswith("groups predicts best")
    assert "leaves out the rows 60, 61" in repr(table)


def test_a_large_idle_model_leaves_the_odds_between_the_others():
    data = example(100).assign(g=[f"g{k % 25}" for k in range(100)])
    fits = {f: fit(f"y ~ {f}", data) for f in ("1", "z", "z + g")}
    logs = br.compare(fits)["log_evidence"]
    assert logs["z"] - logs["1"] == approx(fits["z"].bayes_factor("z", log=True))
    assert logs["z + g"] - logs["z"] == approx(fits["z + g"].bayes_factor("g", log=True))


def test_a_defaults_width_never_decides_a_comparison():
    pinned = br.Prior(slopes={"z": br.Normal(0, sd=0.001)})
    fits = {"free": fit("y ~ x + z", example()), "pinned": fit("y ~ x + z", example(), pinned)}
    assert br.compare(fits)[["log_evidence", "probability"]].isna().all(axis=None)


def winners(errors, runs):
    """How often the verdict names Student-t errors, and how often Normal ones, as the best."""
    said = []
    for seed in range(runs):
        rng = np.random.default_rng(seed)
        x = rng.uniform(0, 10, 100)
        y = 1 + 2 * x + errors(rng)
        fits = {"t": br.rls(x, y, errors=br.StudentT()).fit(seed=seed), "N": br.rls(x, y).fit()}
        said.append(br.compare(fits).notes[0])
    return [np.mean([each.startswith(f"{name} predicts best") for each in said]) for name in "tN"]


@pytest.mark.parametrize("runs", [2, pytest.param(40, marks=pytest.mark.calibration)])
def test_one_gross_outlier_gives_a_clear_winner(runs):
    assert winners(lambda rng: rng.normal(size=100) + 30 * np.eye(100)[7], runs) == [1, 0]


@pytest.mark.calibration
def test_normal_errors_seldom_make_t_the_winner():
    assert winners(lambda rng: rng.normal(size=100), 60)[0] <= 0.05


def test_equally_good_models_seldom_have_a_winner():
    rng, named = np.random.default_rng(0), 0
    for _ in range(150):
        x, z, e = rng.normal(size=(3, 100))
        data = {"x": x, "z": z, "y": x + z + e}
        named += "predicts best" in repr(br.compare({f: fit(f"y ~ {f}", data) for f in "xz"}))
    assert named / 150 <= 0.05 + 2 * np.sqrt(0.05 * 0.95 / 150)  # each wins by chance 2.5%


def test_elpd_columns_agree_with_arviz():
    fits = {f: fit(f, example(60)) for f in ("y ~ x", "y ~ x + z", "y ~ 1")}
    theirs = az.compare({name: each.loo() for name, each in fits.items()}, round_to="none")
    columns = ["elpd", "se", "elpd_diff", "dse"]
    np.testing.assert_allclose(br.compare(fits)[columns], theirs[columns].astype(float))
    assert "y ~ x + z predicts best" in repr(br.compare(fits))


def test_a_transformed_response_is_put_on_the_columns_scale(six_rows):
    inside, outside = (
        fit("log(y) ~ x", six_rows),
        fit("y ~ x", six_rows.assign(y=np.log(six_rows.y))),
    )
    assert outside.loo().elpd - inside.loo().elpd == approx(15.117731)
    assert outside.log_evidence() - inside.log_evidence() == approx(15.117731)
    gap = outside.idata.log_likelihood.y - inside.idata.log_likelihood.y
    np.testing.assert_allclose(gap.sum("obs"), 15.117731, rtol=1e-7)
    assert br.compare({"log": inside, "plain": fit("y ~ x", six_rows)}).loc[
        "log", "elpd"
    ] == approx(inside.loo().elpd)


@pytest.mark.parametrize(
    ("left", "slope"),
    [
        ("sqrt(y)", lambda y: 0.5 / y**0.5),
        ("I(1 / y)", lambda y: y**-2),
        ("log(y / (20 - y))", lambda y: 20 / y / (20 - y)),
        ("scale(y)", lambda y: 0 * y + 1 / y.std()),
    ],
)
def test_other_one_to_one_transforms(six_rows, left, slope):
    inside = fit(f"{left} ~ x", six_rows)
    outside = fit("y ~ x", six_rows.assign(y=inside.idata.observed_data.y))
    assert inside.log_evidence() - outside.log_evidence() == approx(np.log(slope(six_rows.y)).sum())


@pytest.mark.filterwarnings("ignore:1 row was dropped")
def test_fits_of_different_data_are_refused(six_rows):
    data = six_rows.assign(
        a=six_rows.x.mask(six_rows.x == 1), b=six_rows.x.mask(six_rows.x == 2), v=six_rows.y + 1
    )
    pairs = {
        ("y ~ a", "y ~ b"): "different rows",
        ("y ~ a", "y ~ x"): "different rows",
        ("y ~ x", "v ~ x"): "same response",
        ("y ~ x", "I((y - 12)**2) ~ x"): "one scale",
        ("y ~ x", "abs(y - 12) ~ x"): "one scale",
    }
    for pair, message in pairs.items():
        with pytest.raises(br.BayesregError, match=message):
            br.compare({formula: fit(formula, data) for formula in pair})


def test_near_identical_priors_cannot_be_told_apart(six_rows):
    table = br.compare(
        {sd: fit("y ~ x", six_rows, br.Prior(slopes=br.Normal(0, sd=sd))) for sd in (10, 11)}
    )
    assert table["probability"].sort_index().tolist() == approx([11 / 21, 10 / 21], abs=1e-3)
    assert repr(table).count("cannot be told apart") == 2


def test_lindleys_paradox_is_explained():
    data = br.datasets.allergy()
    table = br.compare(
        {f: fit(f, data, br.Prior.vague()) for f in ("time ~ dose", "time ~ 0 + dose")}
    )
    assert "Lindley" in repr(table)


def test_improper_priors_leave_evidence_undefined(six_rows):
    flat = fit("y ~ x", six_rows, br.Prior.reference())
    with pytest.raises(br.BayesregError, match="Intercept, x, sigma2 is improper"):
        flat.log_evidence()
    with pytest.raises(br.BayesregError, match="prior on x is flat"):
        flat.bayes_factor("x")
    table = br.compare({"flat": flat, "default": fit("y ~ x", six_rows)})
    assert table["log_evidence"].isna().to_dict() == {"flat": True, "default": False}
    assert table["probability"].isna().all()
    assert "flat has an improper prior" in repr(table)


def test_sensitivity_equals_separate_fits():
    data = br.datasets.allergy()

    def prior(sd):
        return br.Prior(intercept=br.Normal(0, sd=10), slopes=br.Normal(0, sd=sd), sigma2=NOISE)

    model = br.Model("time ~ dose", data, prior=prior(2))
    for table in (model.sensitivity(scales=[0.25, 5]), model.sensitivity([prior(0.5), prior(10)])):
        for (_, row), sd in zip(table.iterrows(), (0.5, 10), strict=True):
            alone = fit("time ~ dose", data, prior(sd))
            expected = [
                sd,
                *alone.summary().loc["beta[dose]", ["mean", "upper"]],
                alone.bayes_factor("dose"),
                alone.loo().elpd,
            ]
            assert row[["prior_sd", "mean", "upper", "bayes_factor", "elpd"]].tolist() == approx(
                expected
            )
    named = model.sensitivity({"flat": br.Prior.reference()})
    assert np.isnan(named.loc["flat", "bayes_factor"])
    assert "is flat" in repr(named)


def test_a_sweep_does_not_reduce_the_data_again(monkeypatch):
    model = br.Model("y ~ x + z", example(300))
    monkeypatch.delattr(Rows, "reduce")
    table = model.sensitivity(scales=np.geomspace(0.1, 10, 50))
    assert table["elpd"].notna().all()


def test_a_left_side_with_no_jacobian_is_never_passed_off_as_the_column(six_rows):
    counts = six_rows.assign(y=[0, 1, 5, 4, 9, 12])
    fits = {right: fit(f"sqrt(y) ~ {right}", counts) for right in ("x", "1")}
    for undefined in (fits["x"].loo, fits["x"].log_evidence):
        with pytest.raises(br.BayesregError, match=r"Make sqrt\(y\) a column"):
            undefined()
    assert "log_likelihood" not in fits["x"].idata
    by_column = fit("y ~ x", counts.assign(y=np.sqrt(counts.y)))
    assert br.compare(fits).loc["x", "elpd"] == approx(by_column.loo().elpd)
    median = fits["x"].predict([3], original_scale=True).loc[0, "median"]
    line = by_column.contrast({"Intercept": 1, "x": 3})
    assert median == approx(line["median"].item() ** 2)


def test_a_prior_held_from_other_rows_is_never_replaced():
    data = example(30)
    held = fit("y ~ x", data, br.Model("y ~ x", data.assign(y=data.y * 1e3)).prior)
    table = br.compare({"held": held, "large": fit("y ~ x + z", data)})
    assert table.loc["held", "log_evidence"] == approx(held.log_evidence())
    assert table["probability"].isna().all()


def test_one_prior_with_default_parts_agrees_with_the_bayes_factor():
    data, prior = example(20), br.Prior(slopes=br.Normal(0, sd=10))
    fits = {f: fit(f, data, prior) for f in ("y ~ x", "y ~ 0 + x")}
    odds = np.divide(*br.compare(fits).loc[list(fits), "probability"])
    assert odds == approx(fits["y ~ x"].bayes_factor("Intercept"))
    fits = {f: fit(f, data, prior) for f in ("y ~ x + z", "y ~ x")}
    odds = np.divide(*br.compare(fits).loc[list(fits), "probability"])
    assert odds == approx(fits["y ~ x + z"].bayes_factor("z"))


def test_editing_a_result_changes_no_other():
    fitted = br.Model("y ~ x", example()).fit("gibbs", seed=1)
    before = fitted.loo().elpd, fitted.summary().iloc[0, 0]
    rows = fitted.check().rows
    rows["elpd"] = 0
    fitted.loo().elpd_i[:] = 0
    fitted.posterior["beta"] *= 100
    fitted.model.prior.mean[:] = 1000
    assert (fitted.loo().elpd, fitted.summary().iloc[0, 0]) == before
    assert fitted.idata.posterior.beta[..., 0].mean() == approx(before[1])
    assert fitted.model.prior.mean[1] == 0
