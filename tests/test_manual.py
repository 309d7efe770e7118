"""Every example in the README, the manual and models/ runs."""

import os
import re
import subprocess
import sys
from pathlib import Path

import jupytext
import matplotlib.pyplot as plt
import nbclient
import pytest

import bayesreg as br

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
WITH_EXAMPLES = [
    page for page in PAGES if re.search("^```(python|bash)$", page.read_text("utf-8"), re.M)
]
MODELS = sorted(ROOT.glob("models/*.py"))
ENVIRONMENT = {
    **os.environ,
    "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
}


def run(*command, folder):
    done = subprocess.run(command, cwd=folder, env=ENVIRONMENT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done


@pytest.mark.parametrize(
    "page",
    [
        # Each of that page's many commands starts a new interpreter.
        pytest.param(
            page, id=page.name, marks=[pytest.mark.calibration] * (page.stem == "command-line")
        )
        for page in WITH_EXAMPLES
    ],
)
def test_a_pages_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    namespace = {}
    for language, code in re.findall(
        r"^```(python|bash)\n(.*?)^```", page.read_text("utf-8"), re.M | re.S
    ):
        if language == "python":
            exec(code, namespace)
        else:
            run("bash", "-euc", code, folder=tmp_path)
        plt.close("all")


def test_the_api_page_names_all_that_is_exported():
    page = (ROOT / "docs/api.md").read_text("utf-8")
    assert [name for name in br.__all__ if f"`{name}" not in page or not getattr(br, name)] == []


def test_the_exact_path_imports_nothing_heavy(tmp_path):
    code = (
        "import sys, bayesreg as br; print(br.Model('time ~ dose', br.datasets.allergy()).fit())\n"
        "print(*sys.modules, file=sys.stderr)"
    )
    loaded = set(run(sys.executable, "-c", code, folder=tmp_path).stderr.split())
    assert "bayesreg.engines.exact" in loaded
    heavy = {
        "pymc",
        "numba",
        "statsmodels",
        "arviz_stats",
        "preliz",
        "dask",
        "matplotlib",
        "xarray",
    }
    assert not loaded & heavy


@pytest.mark.calibration
@pytest.mark.parametrize("script", MODELS, ids=lambda path: path.name)
def test_a_worked_model_runs(script, tmp_path, request):
    drinks = script.stem == "drinks"
    arguments = [request.getfixturevalue("reference") / "course/drinks.txt"] if drinks else []
    done = run(sys.executable, script, *arguments, folder=tmp_path)
    meant_to_warn = script.stem in ("comparing_priors", "misleading_samplers")
    assert ("Warning" in done.stderr) == meant_to_warn, done.stderr


@pytest.mark.calibration
def test_a_worked_model_runs_as_a_notebook():
    notebook = jupytext.read(ROOT / "models/predictive_checks.py")
    nbclient.NotebookClient(notebook, kernel_name="python3").execute(env=ENVIRONMENT)
    shown = [
        kind
        for cell in notebook.cells
        for out in cell.get("outputs", [])
        for kind in out.get("data", [])
    ]
    assert shown.count("image/png") == 5
    assert shown.count("text/html") == 4
