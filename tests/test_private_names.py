"""Other libraries' private names stand in one module, and every import is declared."""

import ast
import importlib.metadata
import re
import sys
import tomllib
from pathlib import Path

import numba
import statsmodels.api as sm

from bayesreg import private_names

ROOT = Path(__file__).parents[1]
TREES = {path: ast.parse(path.read_text("utf-8")) for path in ROOT.glob("bayesreg/**/*.py")}
NODES = [(path.name, node) for path, tree in TREES.items() for node in ast.walk(tree)]


def imported(node):
    if isinstance(node, ast.ImportFrom):
        return [f"{node.module}.{alias.name}" for alias in node.names]
    return [alias.name for alias in node.names] if isinstance(node, ast.Import) else []


def test_no_other_module_uses_a_private_name():
    ours = {getattr(node, "name", getattr(node, "id", None)) for _, node in NODES}
    ours |= {"_replace", "_asdict", "_fields"}  # a named tuple's public methods
    attributes = [(file, node) for file, node in NODES if isinstance(node, ast.Attribute)]
    ours |= {node.attr for _, node in attributes if getattr(node.value, "id", "") == "self"}
    users = {
        file for file, node in attributes if re.match("_[^_]", node.attr) and node.attr not in ours
    }
    private = re.compile(r"(xarray|numba|pandas|numpy)\.core|(?!bayesreg)\w+.*\._[^_]")
    users |= {file for file, node in NODES if any(map(private.match, imported(node)))}
    assert users == {"private_names.py"}


def test_numba_keeps_its_cache_where_we_put_ours():
    dispatcher = numba.njit(cache=True)(imported)
    assert type(dispatcher._cache) is private_names.numba_cache_class()


def test_statsmodels_takes_preset_results():
    results = sm.OLS([1.0, 2, 4], [1.0, 2, 3]).fit()
    private_names.preset_statsmodels_results(results, llf=7.0)
    assert results.aic == 2 - 2 * 7


def test_each_imported_package_is_declared():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    extras = [each for group in project["optional-dependencies"].values() for each in group]
    declared = {re.match(r"[\w-]+", each)[0] for each in [*project["dependencies"], *extras]}
    modules = {name.partition(".")[0] for _, node in NODES for name in imported(node)}
    # IPython is imported only inside a notebook, which has it.
    modules -= {*sys.stdlib_module_names, "bayesreg", "IPython"}
    homes = importlib.metadata.packages_distributions()
    assert {homes[each][0].lower().replace("_", "-") for each in modules} <= declared
