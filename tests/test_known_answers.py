"""Against published and independently computed results."""

import json

import numpy as np
import pandas as pd
import pytest
from oracle import two_modes
from pytest import approx

import bayesreg as br

COLUMNS = ["mean", "sd", "lower", "upper"]
COURSE = [
    *("allergy_rls_vague", "allergy_rpo_vague", "allergy_rls_weak", "allergy_rls_tight"),
    *("allergy_rls_outlier", "allergy_rls_time_x10000"),
    *("drinks_rls_vague", "drinks_rpo_vague", "two_modes_rpo"),
]
NIST_WITH_NOISE = [
    *("Norris", "Pontius", "NoInt1", "NoInt2", "Filip", "Longley"),
    *("Wampler3", "Wampler4", "Wampler5"),
]


def read(path):
    return json.loads(path.read_text())


def course_fit(reference, name, stated):
    if name == "two_modes_rpo":
        return two_modes().fit()
    if name.startswith("drinks"):
        x, y = pd.read_csv(reference / "course/drinks.txt", sep="\t").to_numpy().T
    else:
        x, y = br.datasets.allergy().to_numpy(dtype=float, copy=True).T
        y[-1] = 60 if name.endswith("outlier") else y[-1]
    normals = [br.Normal(m, sd=s) for m, s in zip(stated["mean"], stated["sd"], strict=True)]
    prior = br.Prior(coefficients=normals, sigma2=br.InverseGamma(stated["shape"], stated["scale"]))
    if name.endswith("x10000"):
        with pytest.warns(br.BayesregWarning, match="looks vague but drives"):
            return br.rls(x, y * 1e4, prior=prior).fit()
    return (br.rls if "rls" in name else br.rpo)(x, y, prior=prior).fit()


@pytest.mark.parametrize("name", COURSE)
def test_course_posteriors(reference, name):
    entries = read(reference / "course/posteriors.json")
    assert set(entries) == set(COURSE)
    known = entries[name]
    fit = course_fit(reference, name, known["prior"])
    summary, new = fit.summary(), fit.predict([known["new_x"]]).iloc[0]
    found = {
        "slope": summary.loc["beta[x]", COLUMNS],
        "new_mean": new[["mean", "mean_sd", "mean_lower", "mean_upper"]],
        "new_observation": new[COLUMNS],
    }
    if "intercept" in known:
        found["intercept"] = summary.loc["beta[Intercept]", COLUMNS]
    for key, values in found.items():
        assert list(values) == approx([known[key][column] for column in COLUMNS], rel=1e-6), key
    assert summary.loc["sigma", "mean"] == approx(known["sigma_mean"], rel=1e-6)
    assert summary.loc["sigma2", "mean"] == approx(known["sigma2_mean"], rel=1e-6)
    assert fit.log_evidence() == approx(known["log_evidence"], abs=1e-6)
    assert fit.loo().elpd == approx(known["elpd_loo"], abs=1e-6)


def nist(reference, name, prior):
    known = read(reference / "nist/certified.json")[name]
    lines = (reference / f"nist/{name}.dat").read_text().splitlines()
    first, last = known["data_lines"]
    data = pd.DataFrame(np.loadtxt(lines[first - 1 : last]), columns=known["columns"])
    terms = [f"I({term})" if "^" in term else term for term in known["terms"]]
    return br.Model(f"y ~ 0 + {' + '.join(terms)}", data, prior=prior), known


def digits(found, certified):
    return -np.log10(np.abs(np.array(found) / certified - 1).max() + 1e-16)


def digits_required(reference, name):
    peers = pd.read_csv(reference / "nist/peer_lre.csv").query("dataset == @name")
    best = peers[peers.method.str.match("R_|statsmodels")].min_lre_coef.max()
    return 7 if name == "Filip" else best - 1


@pytest.mark.parametrize("name", NIST_WITH_NOISE)
def test_nist_under_the_reference_prior(reference, name):
    model, known = nist(reference, name, br.Prior.reference())
    means = model.fit().summary()["mean"].iloc[:-2]
    assert digits(means, known["coef"]) >= digits_required(reference, name)


@pytest.mark.parametrize("name", ["Wampler1", "Wampler2"])
def test_nist_perfect_fits(reference, name):
    model, known = nist(reference, name, br.Prior.reference())
    with pytest.warns(br.BayesregWarning, match="perfect fit"):
        summary = model.fit().summary()
    assert digits(summary["mean"].iloc[:-2], known["coef"]) >= digits_required(reference, name)
    assert summary.loc["sigma"].tolist() == [0] * 5


@pytest.mark.parametrize("name", NIST_WITH_NOISE)
def test_default_prior_stays_near_least_squares(reference, name):
    model, known = nist(reference, name, None)
    means = model.fit().summary()["mean"].iloc[:-2]
    assert (np.abs(means - known["coef"]) / known["se"]).max() < 0.1


@pytest.mark.parametrize("family", ["independent", "conjugate"])
def test_radiata_pine_bayes_factors(reference, family):
    known = read(reference / "published/radiata/reference.json")[family]
    data = pd.read_csv(reference / "published/radiata" / known["use"])
    noise = br.InverseGamma(3, 180000)
    prior = br.Prior.conjugate([3000, 185], np.diag([1 / 0.06, 1 / 6]), noise)
    if family == "independent":
        prior = br.Prior(
            coefficients=[br.Normal(3000, sd=1e3), br.Normal(185, sd=1e2)], sigma2=noise
        )
    x, z = (br.Model(f"y ~ center({v})", data, prior=prior).fit().log_evidence() for v in "xz")
    assert np.exp(z - x) == approx(known["recomputed"][known["use"]]["bf_z_over_x"], rel=1e-7)


def assert_matches_bugs(row, recomputed, published):
    names = {"mean": "mean", "sd": "sd", "lower": "q2.5", "median": "q50", "upper": "q97.5"}
    for ours, theirs in names.items():
        if recomputed[theirs] is not None:
            # The reference's quantiles of σ miss the InverseGamma's closed form by 4e-5.
            precision = 2e-4 if "sigma" in row.name and theirs[0] == "q" else 1e-5
            assert row[ours] == approx(recomputed[theirs], rel=precision), ours
    assert abs(row["mean"] - published["mean"]) < 4 * published["mc_error"]


@pytest.mark.parametrize(
    ("source", "formula", "variance", "rows"),
    [
        ("openbugs", "y ~ I(x - 3)", 1e6, {"alpha": 0, "beta": 1, "sigma": 2}),
        ("mamba", "y ~ x", 1e3, {"intercept": 0, "slope": 1, "sigma2": 3}),
    ],
)
def test_bugs_line(reference, source, formula, variance, rows):
    known = read(reference / "published/line/reference.json")[source]
    prior = br.Prior(
        coefficients=br.Normal(0, variance=variance), sigma2=br.InverseGamma(1e-3, 1e-3)
    )
    fit = br.Model(formula, pd.read_csv(reference / "published/line/line.csv"), prior=prior).fit()
    for name, row in rows.items():
        assert_matches_bugs(
            fit.summary().iloc[row], known["recomputed"][name], known["published"][name]
        )
    assert fit.log_evidence() == approx(known["recomputed"]["log_marginal_likelihood"], abs=1e-6)


def test_bugs_stack_loss(reference):
    known = read(reference / "published/stackloss/reference.json")
    data = pd.read_csv(reference / "published/stackloss/stackloss.csv")
    prior = br.Prior(coefficients=br.Normal(0, variance=1e5), sigma2=br.InverseGamma(1e-3, 1e-3))
    formula = "stack.loss ~ scale(Air.Flow) + scale(Water.Temp) + scale(Acid.Conc.)"
    fit = br.Model(formula, data, prior=prior).fit()
    names, x = fit.model.coefficients, data.iloc[:, :3]
    contrasts = {f"b{j}": {names[j]: 1 / x.std().iloc[j - 1]} for j in (1, 2, 3)}
    contrasts["b0"] = dict(zip(names, [1, *(-x.mean() / x.std())], strict=True))
    for name, weights in (contrasts | {"sigma": "sigma"}).items():
        assert_matches_bugs(
            fit.contrast(weights).iloc[0], known["recomputed"][name], known["published"][name]
        )
    assert fit.log_evidence() == approx(known["recomputed"]["log_marginal_likelihood"], abs=1e-6)


def posteriordb_prior(name):
    import preliz as pz

    if name.startswith("kidiq"):
        return br.Prior(coefficients=br.Flat(), sigma=pz.HalfCauchy(2.5))
    if name.startswith("sblrc"):
        return br.Prior(coefficients=br.Normal(0, sd=10), sigma=pz.HalfNormal(10))
    if name.startswith("kilpisjarvi"):
        normals = [br.Normal(9.31290322580645, sd=100), br.Normal(0, sd=1 / 30)]
        return br.Prior(coefficients=normals, sigma=br.Flat())
    return br.Prior(coefficients=br.Flat(), sigma=br.Flat())


def test_posteriordb(reference):
    paths = sorted((reference / "posteriordb").glob("*.json"))
    assert len(paths) == 9
    for path in paths:
        known = read(path)
        data = pd.read_csv(path.with_name(known["data"]))
        fit = br.Model(known["formula"], data, prior=posteriordb_prior(path.name)).fit()
        assert fit.method == "exact"
        for each in known["parameters"]:
            found = fit.contrast(each["term"]).iloc[0]
            assert abs(found["mean"] - each["mean"]) < 4 * each["mcse_mean"], (
                path.name,
                each["term"],
            )
            assert found["sd"] == approx(each["quadrature_sd"], rel=1e-5)
