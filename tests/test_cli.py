"""The commands, run in this process."""

import io
import json
import shlex
import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import preliz as pz
import pytest

import bayesreg as br
from bayesreg import files
from bayesreg.cli import main
from bayesreg.cli.inputs import prior_named

ALLERGY = br.datasets.allergy()
RLS = 'allergy "time ~ dose"'


class Run(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out, parse_constant=pytest.fail)


@pytest.fixture
def run(capsys, tmp_path, monkeypatch, six_rows):
    monkeypatch.chdir(tmp_path)
    six_rows.assign(g=["=a", "[b]b"] * 3, w=[1, 2, 1, 4, 1, 2]).to_csv("data.csv", index=False)

    def command(line, stdin=b""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        with pytest.raises(SystemExit) as stop:
            main(shlex.split(line))
        return Run(stop.value.code, *capsys.readouterr())

    return command


def slope(result, name="x"):
    return result.json["summary"][f"beta[{name}]"]["mean"]


def test_fit_as_json(run):
    result = run(f"fit {RLS} --prior reference --prob 0.9 --json")
    expected = br.Model("time ~ dose", ALLERGY, prior=br.Prior.reference()).fit().summary(0.9)
    assert (result.status, result.err, result.json["n"]) == (0, "", 10)
    assert result.json["summary"] == expected.to_dict("index")
    classical = result.json["least_squares"]["beta[dose]"]
    assert classical["estimate"] == pytest.approx(2.740831)
    assert classical["upper"] == pytest.approx(expected.loc["beta[dose]", "upper"])


def test_fit_shows_least_squares_beside_the_posterior(run):
    lines = run(f"fit {RLS} --prior reference --ols").out.splitlines()
    row = next(line for line in lines if line.startswith("beta[dose]"))
    assert " ".join(row.split()[1:]) == "2.741 0.5093 1.724 3.758 2.741 2.741 0.4411 1.724 3.758"
    assert any("AIC" in line for line in lines)


def test_fit_says_why_least_squares_is_missing(run):
    result = run('fit data.csv "y ~ x + I(2 * x)"')
    assert result.status == 0
    assert "Least squares is left out" in result.out
    assert result.err.startswith("Warning: Only the prior separates")


def test_warnings_and_undefined_moments_in_json(run):
    result = run('fit - "y ~ x" --prior reference --json', b"x,y\n1,2\n2,3\n3,5\n4,\n")
    assert result.json["summary"]["beta[x]"]["mean"] is None
    assert result.json["summary"]["sigma2"]["mean"] is None
    assert result.json["summary"]["beta[x]"]["median"] == pytest.approx(1.5)
    assert "1 row was dropped" in result.json["warnings"][0]
    assert result.err.splitlines() == [f"Warning: {each}" for each in result.json["warnings"]]


def test_model_and_sampler_options(run):
    options = "--weights w --df 4 --method gibbs --draws 1500 --chains 2 --seed 3"
    model = br.Model("y ~ x", "data.csv", weights="w", errors=br.StudentT(4))
    expected = model.fit("gibbs", draws=1500, chains=2, seed=3).summary().loc["beta[x]", "mean"]
    assert slope(run(f'fit data.csv "y ~ x" {options} --json')) == expected


def test_a_real_file_wins_over_the_example(run):
    Path("allergy").write_text("dose,time\n1,2\n2,3\n3,5\n4,4\n5,7\n6,8\n")
    assert run(f"fit {RLS} --json").json["n"] == 6


def test_an_ambiguous_file_names_the_flag_that_settles_it(run):
    Path("beer.csv").write_text("x;y\n1,5;1.100\n2,5;2.000\n3,5;3.100\n4,5;4.000\n5,5;5.100\n")
    refused = run('fit beer.csv "y ~ x"')
    assert refused.status == 2
    assert "--decimal ," in refused.err
    assert "read_table" not in refused.err
    settled = run('fit beer.csv "y ~ x" --decimal , --prior reference --json')
    assert slope(settled) == pytest.approx(1000)


def test_reading_options(run):
    text = "title\nµ:b\n1:1\n2:3\n3:2\n4:5\n5:4\n99:0\n".encode("cp850")
    flags = "--separator : --encoding cp850 --header 2 --last-line 7 --names x,y --sheet 1"
    result = run(f'fit - "y ~ ." {flags} --prior reference --json', text)
    assert slope(result) == pytest.approx(0.8)


def test_validate_with_no_file_runs_the_course_example(run):
    result = run("validate --no-nuts --json")
    assert (result.status, result.err, result.json["ok"]) == (0, "", True)
    for name, estimate in {"RLS": 2.740831, "RPO": 1003 / 389}.items():
        row = result.json["models"][name]["table"]["beta[dose]"]["mean"]
        assert row["least_squares"] == pytest.approx(estimate)
        assert row["exact"] == pytest.approx(estimate, abs=1e-5)
    text = run("validate --no-nuts").out
    assert text.count("Verdict: OK") == 2
    assert text.endswith("Overall: OK for RLS and RPO.\n")


def test_a_failed_validation_exits_with_1(run):
    result = run('validate data.csv "y ~ I(x + 1000)" --one-at-a-time --no-nuts --seed 1')
    assert result.status == 1
    assert "Verdict: FAILED" in result.out


def test_compare_formulas_and_priors(run):
    found = run(f'compare {RLS} "time ~ 0 + dose" --prior default --prior vague --json').json
    assert len(found["comparison"]) == 4
    rpo = br.Model("time ~ 0 + dose", ALLERGY, prior=br.Prior.vague()).fit()
    row = found["comparison"]["time ~ 0 + dose (vague prior)"]
    assert [row["elpd"], row["log_evidence"]] == pytest.approx([rpo.loo().elpd, rpo.log_evidence()])


def test_compare_ranks_student_t_first_given_an_outlier(run):
    x, noise = np.random.default_rng(0).normal(size=(2, 30))
    pd.DataFrame({"x": x, "y": x + noise + 40 * (x == x[0])}).to_csv("outlier.csv", index=False)
    result = run('compare outlier.csv "y ~ x" --errors normal --errors t --df 4 --seed 1 --json')
    assert list(result.json["comparison"]) == ["t errors", "normal errors"]


def test_saved_fits_serve_the_other_commands(run):
    direct = run(f"fit {RLS} --draws 10 --seed 1 --save rls.nc --json").json
    run('fit allergy "time ~ 0 + dose" --draws 10 --save rpo.nc')
    assert run("fit rls.nc --json").json == direct
    assert run("predict rls.nc --at dose=5").out == run(f"predict {RLS} --at dose=5").out
    assert list(run("compare rls.nc rpo.nc --json").json["comparison"]) == ["rpo.nc", "rls.nc"]
    assert "--prior cannot apply" in run("predict rls.nc --prior vague").err
    assert "takes no FORMULA" in run('fit rls.nc "time ~ 1"').err


@pytest.mark.parametrize(
    "rows",
    [
        "--at x=2.5 --at x=7 --at g==a --at w=2",
        "--at 'x=2,5; 7' --at g==a --new-weights 2",
        "--new new.csv",
        "--new - --new-weights v",
    ],
)
def test_predict(run, rows):
    Path("new.csv").write_text("g;x;w;v\n=a;2,5;2;2\n=a;7;2;2\n")
    line = f'predict data.csv "log(y) ~ x + g" --weights w --original-scale {rows} -o out.csv'
    assert run(line, Path("new.csv").read_bytes()) == (0, "", "")
    fit = br.Model("log(y) ~ x + g", "data.csv", weights="w").fit()
    expected = fit.predict({"x": [2.5, 7], "g": ["=a"] * 2}, weights=2, original_scale=True)
    written = pd.read_csv("out.csv")
    np.testing.assert_allclose(written[expected.columns], expected, rtol=1e-14)
    assert written["g"].tolist() == ["'=a"] * 2


@pytest.mark.parametrize(
    ("typed", "readings"),  # with no --decimal, with a comma, and with a point; None is a refusal
    [
        ("100.5", (100.5, 100.5, 100.5)),
        ("100,5", (100.5, 100.5, None)),
        ("5.000,00", (5000, 5000, None)),
        ("R$ 1.234.567,8", (1234567.8, 1234567.8, None)),
        ("5.000", (None, 5000, 5)),
        ("-5,000", (None, -5, -5000)),
        ("5.0000", (5, 5, 5)),
        ("1e-3", (0.001, 0.001, 0.001)),
        ("100,200,300", (None, None, 100200300)),
        ("100,200.5", (None, None, 100200.5)),
        ("100 200", (None, None, 100200)),
        ("4,6.5", (None, None, None)),
        ("1,2,3", (None, None, None)),
    ],
)
def test_a_typed_number_is_read_rightly_or_refused(run, typed, readings):
    for flag, expected in zip(("", "--decimal ,", "--decimal ."), readings, strict=True):
        result = run(f"predict {RLS} --at 'dose={typed}' {flag} --json")
        if expected is None:
            assert (result.status, result.out) == (2, "")
            assert f"--at dose={typed}" in result.err
        else:
            assert [row["dose"] for row in result.json["predictions"]] == [expected]


GAPS = "y,a,b\n1,1,2\n3,,1\n2,3,5\n5,4,\n4,5,3\n7,6,8\n6,7,4\n9,8,9\n"


def test_compare_takes_the_rows_common_to_the_formulas(run):
    Path("gaps.csv").write_text(GAPS)
    found = run('compare gaps.csv "y ~ a" "y ~ b" --json').json
    assert found["n"] == 6
    assert "compared on the 6 rows that are complete for all" in found["warnings"][0]
    assert "(lines 3, 5 of the file)" in found["warnings"][1]
    for formula, row in found["comparison"].items():
        alone = br.Model(formula, pd.read_csv("gaps.csv").dropna()).fit()
        assert row["elpd"] == pytest.approx(alone.loo().elpd)


def test_dropped_rows_are_told_once_and_as_lines(run):
    Path("gaps.csv").write_text(GAPS)
    out = run('fit gaps.csv "y ~ a" --ols').out
    assert out.count("dropped") == out.count("(line 3 of the file)") == 1
    pd.read_csv("gaps.csv").to_parquet("gaps.parquet")
    assert "of the file" not in run('fit gaps.parquet "y ~ a"').err


def test_predict_the_models_own_rows(run):
    line = 'predict data.csv "y ~ x" --prior reference'
    first = run(f"{line} --json").json["predictions"][0]
    assert [first["x"], first["mean"]] == pytest.approx([1, 10.133333])
    assert pd.read_csv(io.StringIO(run(f"{line} -o -").out))["x"].tolist() == [1, 2, 3, 4, 5, 6]


def test_text_is_never_markup(run):
    assert "beta[g[T.[b]b]]" in run('fit data.csv "y ~ x + g"').out


def test_a_streamed_file(run, monkeypatch):
    monkeypatch.setattr(files, "worth_streaming", lambda path: True)
    line = 'fit data.csv "y ~ x" --prior reference --draws 10 --save fit.nc --json'
    assert slope(run(line)) == pytest.approx(0.96)
    assert "saved without them" in run("predict fit.nc").err


def test_report(run):
    assert run('report data.csv "y ~ x" --no-nuts --decimal .') == (0, "Wrote report.html\n", "")
    assert "data.csv" in Path("report.html").read_text("utf-8")


def test_average(run):
    options = "--prior zellner --always x --model-prior beta-binomial --draws 10 --save all.nc"
    found = run(f'average data.csv "y ~ ." {options} --json').json
    expected = br.average(
        "y ~ .", "data.csv", prior=br.Prior.zellner(), always="x", model_prior="beta-binomial"
    )
    assert found["inclusion"] == expected.inclusion.to_dict()
    assert "Average of 4 models" in run("fit all.nc").out
    assert "slopes: Zellner–Siow" in run('average data.csv "y ~ ." --prior zellner-siow').out


def test_compare_gives_the_default_bayes_factor_and_says_so(run):
    found = run('compare allergy "time ~ dose" "time ~ 1" --json').json
    with_dose, without = (each["probability"] for each in found["comparison"].values())
    fit = br.Model("time ~ dose", br.datasets.allergy()).fit()
    assert with_dose / without == pytest.approx(fit.bayes_factor("dose"))
    assert any("by the default test prior" in note for note in found["notes"])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('family = "vague"', br.Prior.vague()),
        ('family = "zellner"\ng = 5', br.Prior.zellner(5)),
        (
            'family = "conjugate"\nmean = [0, 1]\ncovariance = [[2, 1], [1, 2]]\nsigma2 = 4',
            br.Prior.conjugate([0, 1], [[2, 1], [1, 2]], 4),
        ),
        (
            'intercept.family = "Flat"\nsigma2 = { family = "InverseGamma", shape = 2, scale = 3 }'
            '\n[slopes]\nfamily = { family = "Normal", mean = 1, variance = 4 }',
            br.Prior(
                intercept=br.Flat(),
                slopes={"family": br.Normal(1, sd=2)},
                sigma2=br.InverseGamma(2, 3),
            ),
        ),
        (
            'sigma = { family = "Truncated", dist = { family = "Normal", mu = 1, sigma = 2 }, '
            "lower = 0.1, upper = inf }",
            br.Prior(sigma=pz.Truncated(pz.Normal(1, 2), 0.1, np.inf)),
        ),
    ],
)
def test_priors_from_toml(text, expected, tmp_path):
    (tmp_path / "prior.toml").write_text(text)
    assert repr(prior_named(str(tmp_path / "prior.toml"))) == repr(expected)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('slope = { family = "Flat" }', "Did you mean 'slopes'?"),
        ('slopes = { family = "Normal", mean = 0, sigma = 1 }', "No key named 'sigma' in Normal"),
        ('slopes = { family = "normal", sd = 1 }', "Did you mean 'Normal'?"),
        ("slopes = { mean = 0, sd = 1 }", "needs a family"),
        ('sigma2 = { family = "InverseGamma", shape = 1 }', "InverseGamma needs scale"),
        ('sigma = { family = "HalfNormal", sigma = "1" }', "must be a finite number"),
        ('sigma = { family = "HalfNormal", sigma = -1 }', "out of range"),
        ('family = "vague"\nsigma = 1', "No key named 'sigma' in vague"),
        ("slopes = Normal(0, 1)", "not valid TOML"),
    ],
)
def test_mistakes_in_a_prior(run, text, message):
    Path("prior.toml").write_text(text)
    result = run(f"fit {RLS} --prior prior.toml")
    assert result.status == 2
    assert message in result.err


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('fit absent.csv "y ~ x"', "No such file"),
        ('fit . "y ~ x"', "is a folder"),
        ('fit - "y ~ x"', "empty"),
        ("fit data.csv", "Its columns are: x, y, g, w."),
        ('fit data.csv "y ~ X"', "Did you mean 'x'?"),
        (f"fit {RLS} --prior vage", "no file 'vage'"),
        (f"fit {RLS} --prob 95", "between 0 and 1"),
        (f"fit {RLS} --errors t --method exact", "Use --method gibbs or --method nuts."),
        (f"fit {RLS} --errors normal --df 3", "--df is for --errors t."),
        (f"fit {RLS} --save absent/fit.nc", "Cannot write"),
        ('fit data.csv "y ~ x" --save ./data.csv', "is an input"),
        ('report data.csv "y ~ x" -o data.csv', "is an input"),
        (f"predict {RLS} --new data.csv -o data.csv", "is an input"),
        (f"compare {RLS}", "two or more"),
        ("fit allergy time ~ dose", "Put the formula in quotes"),
        ("predict allergy time /home/ana dose --at dose=1", "Put the formula in quotes"),
        ("compare allergy time ~ dose time ~ 1", "Put the formula in quotes"),
        (f"report {RLS} -o report.pdf", "print that from a browser"),
        (f"fit {RLS} --save fit.csv", "Name it fit.nc."),
        (f"predict {RLS} -o new.xlsx", "Name it new.csv."),
        (f"predict {RLS} --at dose=1;;2", "Cannot read ''"),
        ('predict data.csv "y ~ g" --at g==a,[b]b', "put semicolons between them"),
        ('predict data.csv "y ~ x" --weights w --at x=1 --new-weights 1.000', "is ambiguous"),
        (f"predict {RLS} --at 5", "as in dose=6.5"),
        (f"predict {RLS} --at Dose=5", "Did you mean 'dose'?"),
        (f"predict {RLS} --at dose=five", "must hold numbers"),
        ('predict data.csv "y ~ x + w" --at x=1', "Give --at for w too."),
        ('predict data.csv "y ~ x + w" --at x=1;2 --at w=1;2;3', "2 for x, 3 for w"),
        ('predict data.csv "y ~ x" --weights w --at x=1', "--new-weights"),
    ],
)
def test_a_mistake_gets_one_line(run, line, message):
    before = Path("data.csv").read_bytes()
    status, out, err = run(line)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert err.startswith("Error: ")
    assert message in err
    assert Path("data.csv").read_bytes() == before


def test_standard_input_serves_once(run):
    result = run('predict - "y ~ x" --new -', Path("data.csv").read_bytes())
    assert result.status == 2
    assert "empty" in result.err


def test_a_file_on_standard_input_is_not_overwritten(run, monkeypatch, capsys):
    with Path("data.csv").open() as table:
        monkeypatch.setattr(sys, "stdin", table)
        with pytest.raises(SystemExit):
            main(["fit", "-", "y ~ x", "--save", "data.csv"])
    assert "is an input" in capsys.readouterr().err


def test_version(run):
    assert run("--version") == (0, f"bayesreg {br.__version__}\n", "")
