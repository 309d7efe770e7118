import base64
import html
import re
from xml.etree import ElementTree

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import bayesreg as br
from bayesreg.plot.canvas import off_screen
from bayesreg.report import write_report
from bayesreg.report.content import Finding, Picture
from bayesreg.report.findings import findings
from bayesreg.report.spelling import imports, spelt

ALLERGY = br.datasets.allergy()
HOSTILE = "</td><script>alert(1)</script> R$ \\x US$ {{ 7*7 }} ''' \"\"\"\nraise # 東\x07"

pytestmark = pytest.mark.filterwarnings("ignore::bayesreg.BayesregWarning")


@pytest.fixture(autouse=True)
def _in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def undrawn(monkeypatch):
    """Figures are built but not rendered, which is most of a report's time."""
    monkeypatch.setattr("bayesreg.report.page._svg", lambda figure: "")


@pytest.fixture
def report(tmp_path):
    def written(fit, **options):
        write_report(fit, "report.html", nuts=False, **options)
        return (tmp_path / "report.html").read_text(encoding="utf-8")

    return written


def allergy(prior=None, data=ALLERGY, formula="time ~ dose", **options):
    return br.Model(formula, data, prior=prior, **options).fit(seed=1)


def words(page):
    return " ".join(
        html.unescape(re.sub(r"<style>.*</style>|<[^>]*>", " ", page, flags=re.S)).split()
    )


def pictures(page):
    found = re.findall(r'src="data:image/svg\+xml;base64,([^"]*)"', page)
    return [ElementTree.fromstring(base64.b64decode(html.unescape(each))) for each in found]


def rerun(page):
    script = html.unescape(re.search(r"<code>(.*)</code>", page, re.S)[1])
    exec(script, names := {})
    return names


def assert_reproduced(page, capsys):
    """Every number in the report's tables is printed again by its script."""
    rerun(page)
    cells = re.findall(r"<td>(-?\d[^<]*)</td>", page)
    assert cells
    assert not set(cells) - set(capsys.readouterr().out.split())


def test_the_allergy_report(report, capsys):
    with plt.rc_context({"text.usetex": True}):
        page = report(allergy(br.Prior.reference()))
    assert re.findall(r"<h2>(.*)</h2>", page) == [
        "Findings",
        "Model and priors",
        "Posterior and least squares",
        "Sampler validation",
        "Predictive checks",
        "Residual diagnostics",
        "Prior sensitivity",
        "RLS against RPO",
        "Reproducing this report",
    ]
    assert (
        "For each unit more of dose, time changes on average by 2.74 (95% credible interval 1.72 "
        "to 3.76)" in words(page)
    )
    assert "Take care" not in page
    assert len(pictures(page)) == 6
    assert not re.search(r'(src|href)="(?!data:|#)|<script|<link|url\(', page)
    assert not plt.get_fignums()
    assert_reproduced(page, capsys)


def test_users_text_stays_text(report, capsys):
    data = pd.DataFrame(
        {HOSTILE: ALLERGY.dose, "g": [HOSTILE, "b"] * 5, "y": ALLERGY.time, "w": ALLERGY.dose}
    ).set_axis([f"<b>{i}" for i in range(10)])
    fit = allergy(br.Prior(slopes={HOSTILE: br.Normal(0, sd=9)}), data, "y ~ .", weights="w")
    page = report(fit)
    assert not re.search("<script|<b>", page)
    assert "{{ 7*7 }}" in words(page)
    assert any("R$ \\x US$" in each for each in pictures(page)[0].itertext())
    assert rerun(page)["fit"].model.coefficients == fit.model.coefficients
    assert_reproduced(page, capsys)


KINDS = {
    "conjugate, which does not carry over to RPO": (
        lambda: allergy(br.Prior.conjugate([0, 1], [10, 2], br.InverseGamma(2, 3))),
        "both take the default",
    ),
    "vague, through the origin, from arrays, by Gibbs": (
        lambda: br.rpo(
            ALLERGY.dose.rename("a`b"),
            ALLERGY.time,
            weights=1 / ALLERGY.dose,
            prior=br.Prior.vague(),
        ).fit("gibbs", seed=5, thin=2),
        "estimated from 4 × 1,000 draws by Gibbs",
    ),
    "Student-t": (
        lambda: allergy(None, ALLERGY.assign(time=[*ALLERGY.time[:9], 90]), errors=br.StudentT()),
        "Discounted rows, with their weights: 9 (",
    ),
    "a perfect fit": (
        lambda: allergy(None, ALLERGY.assign(time=2 * ALLERGY.dose)),
        "Findings Take care. This is a perfect fit",
    ),
    "collinear": (
        lambda: allergy(None, ALLERGY.assign(twice=2 * ALLERGY.dose), "time ~ dose + twice"),
        "Take care. The answer for dose depends on the prior",
    ),
    "a logarithm, a category and a known sigma": (
        lambda: allergy(
            br.Prior(coefficients=br.Flat(), sigma=1e-9),
            {"y": [1, 1, 1, 3, 3, 3], "g": list("aaabbb")},
            "log(y) ~ g",
        ),
        "Where g is b and not a, y is multiplied by 3 (",
    ),
}


@pytest.mark.usefixtures("undrawn")
@pytest.mark.parametrize(("make", "sentence"), KINDS.values(), ids=KINDS)
def test_each_kind_of_fit_is_reported_and_reproduced(report, capsys, make, sentence):
    page = report(make())
    assert sentence in words(page)
    assert_reproduced(page, capsys)


@pytest.mark.usefixtures("undrawn")
def test_an_updated_fit_keeps_the_coding_of_its_first_rows(report):
    fit = allergy(None, ALLERGY[:6], "time ~ poly(dose, 2)").update(ALLERGY[6:])
    fit.save("fit.nc")
    assert 'first save this one: fit.save("fit.nc")' in words(report(fit))
    assert_allclose(rerun(report(fit))["fit"].summary(), fit.summary(), rtol=1e-9)


@pytest.mark.usefixtures("undrawn")
@pytest.mark.parametrize("streamed", [False, True])
def test_the_script_reads_the_real_file(report, capsys, tmp_path, monkeypatch, streamed):
    monkeypatch.setattr("bayesreg.files.worth_streaming", lambda path: streamed)
    name, reading = "it's.csv", {"decimal": ",", "names": ["dose", "time"]}
    (ALLERGY / 8).to_csv(name, sep=";", decimal=",", index=False, header=False)
    page = report(allergy(br.Prior.zellner(40), name, reading=reading), source=(name, reading))
    assert "pd.DataFrame" not in page
    assert ("this model streams them" in page) == streamed
    assert_reproduced(page, capsys)


def test_many_rows_make_no_larger_a_file(report):
    rng = np.random.default_rng(1)
    data = pd.DataFrame({"x": rng.normal(size=50_000), "g": rng.choice(["a", "b"], 50_000)})
    data["y"] = data.x**2 + rng.normal(size=50_000)
    page = report(allergy(None, data, "y ~ x + g"))
    assert len(page) < 1_500_000
    assert "Findings Take care. The model fails these predictive checks: curvature" in words(page)
    assert "first save them as data.parquet, with the columns y, x, g" in words(page)


def test_a_failure_leaves_the_old_report_whole(tmp_path, monkeypatch):
    (tmp_path / "report.html").write_text("old")
    monkeypatch.setattr("bayesreg.plot.prior_posterior", lambda fit: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        allergy().report("report.html", nuts=False)
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]
    with pytest.raises(br.BayesregError, match="Cannot write"):
        allergy().report("no such folder/report.html")


def found(fit):
    with off_screen():
        section = findings(fit, [])
    captions = [each.caption for each in section.of_kind(Picture)]
    return " ".join([*(each.text for each in section.of_kind(Finding)), *captions])


@pytest.mark.parametrize(
    ("formula", "curve", "sentence"),
    [
        ("log(y) ~ x", lambda x: np.exp(0.0024 * x), "unit more of x, y changes by 0.2402882% ("),
        ("log10(y) ~ x", lambda x: 0.9**x, "unit more of x, y changes by -10% ("),
        ("log(y) ~ log(x)", lambda x: x**2, "1% more of x, y changes by 2.01% ("),
        ("log2(y) ~ log10(x)", lambda x: x**2, "1% more of x, y changes by 2.01% ("),
        ("y ~ log(x)", lambda x: np.log(x) / np.log(1.01), "x, y changes on average by 1 ("),
    ],
)
def test_logarithms_are_told_in_percentages(formula, curve, sentence):
    x = np.arange(1.0, 9)
    prior = br.Prior(coefficients=br.Flat(), sigma=1e-7)
    assert sentence in found(allergy(prior, {"x": x, "y": curve(x)}, formula))


def test_the_scatter_is_that_of_the_median_weight():
    fit = allergy(br.Prior(sigma=60), weights=np.array([100] * 3 + [400] * 4 + [9000] * 3))
    assert "A row of median weight, 400, typically lies about 3 from" in found(fit)


def test_a_caption_says_when_points_are_partial_residuals():
    data = ALLERGY.assign(z=np.cos(np.arange(10)), g=list("ab") * 5)
    assert "partial residuals" in found(allergy(None, data, "time ~ dose + z"))
    assert "partial residuals" not in found(allergy(None, data, "time ~ dose + g"))


@pytest.mark.parametrize("name", ["x.pdf", "x.PDF", "x.docx", "x.md"])
def test_a_name_of_another_format_is_refused(tmp_path, name):
    with pytest.raises(br.BayesregError, match=r"Name it x\.html.*print that from a browser"):
        allergy().report(name)
    assert not list(tmp_path.iterdir())


def test_priors_are_spelt_to_the_last_digit():
    import preliz as pz

    def respelt(value):
        source = spelt(value)
        exec("\n".join([*imports(source), f"value = {source}"]), names := {})
        return names["value"]

    for prior in (
        br.Prior(intercept=br.Flat(), slopes={"x": br.Normal(1 / 3, variance=7)}, sigma=1 / 7),
        br.Prior(coefficients=br.MultivariateNormal([0, 1 / 3], [[2, 1 / 3], [1 / 3, 1]])),
        br.Prior.conjugate([1 / 3], [1 / 7], br.InverseGamma(1 / 3, 2)),
        br.Prior.zellner(1 / 3),
    ):
        assert respelt(prior) == prior
    for stated in (
        pz.Gamma(mu=1 / 3, sigma=2),
        pz.Truncated(pz.StudentT(3, 0, 1), 0, np.inf),
        pz.Mixture([pz.Normal(0, 1), pz.Normal(2, 1 / 3)], [0.3, 0.7]),
    ):
        assert respelt(br.Prior(slopes=stated)).slopes.logpdf(0.7) == stated.logpdf(0.7)


def test_an_average_reports_its_terms_and_repeats(report):
    data = ALLERGY.assign(noise=np.cos(np.arange(10) * 5))
    averaged = br.average("time ~ dose + noise", data, model_prior="beta-binomial", seed=1)
    page = report(averaged)
    assert f"dose belongs in the model with probability {averaged.inclusion['dose']:.1%}" in words(
        page
    )
    assert "Sampler validation" not in page
    assert_allclose(rerun(page)["fit"].summary(), averaged.summary(), rtol=1e-9)
    with pytest.raises(br.BayesregError, match="average of many"):
        br.plot.prior_posterior(averaged)
