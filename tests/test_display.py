import pickle

import pandas as pd
import pytest

import bayesreg as br
from bayesreg.display import Table

NAME = "<b>R$ 5% & a_b|c</b>"


@pytest.fixture
def fit(six_rows):
    return br.Model(f"y ~ `{NAME}`", six_rows.rename(columns={"x": NAME})).fit(seed=1)


def test_users_text_is_escaped_in_every_notebook_output(fit):
    results = [
        fit,
        fit.model,
        fit.model.prior,
        fit.summary(),
        fit.model.sensitivity(),
        fit.rope(NAME, 0, 1),
    ]
    results += [br.compare({NAME: fit, "same": fit}), fit.model.validate(seed=1, nuts=False)]
    for result in results:
        page = result._repr_html_()
        assert "<table" in page
        assert "&lt;b&gt;R$ 5% &amp; a_b|c&lt;/b&gt;" in page
        assert "<b>" not in page


def test_tables_export_with_names_escaped(fit):
    assert r"beta\[\<b\>R\$ 5% \& a\_b\|c\</b\>\] |" in fit.summary().to_markdown()
    assert r"R\$ 5\% \& a\_b\textbar{}c" in fit.summary().to_latex()
    assert Table({"=a": [-1.5], "b": ["@x"]}, index=["+c"]).to_csv() == ",'=a,b\n'+c,-1.5,'@x\n"


def test_narrow_intervals_far_from_zero_keep_their_ends_apart(six_rows):
    text = repr(br.rls(six_rows.x, six_rows.y + 1e6, prior=br.Prior.reference()).fit())
    assert " 1000008.65 " in text  # 9.1733 − 2.7764 × 0.18927


def test_a_long_table_prints_its_ends():
    text = repr(Table({"a": range(1000)}))
    assert "(980 more)" in text
    assert text.endswith("999")


def test_a_fit_can_be_sent_to_another_process(fit):
    pd.testing.assert_frame_equal(pickle.loads(pickle.dumps(fit)).summary(), fit.summary())
