import os
from pathlib import Path

import matplotlib
import pandas as pd
import pytest
from hypothesis import settings

matplotlib.use("Agg")
settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def reference():
    """The folder of public data with known answers, which is not part of this repository."""
    folder = os.environ.get("BAYESREG_REFERENCE")
    if not folder:
        pytest.skip("set BAYESREG_REFERENCE to the folder of reference data")
    return Path(folder)


@pytest.fixture
def six_rows():
    """Least squares gives 9.173333 + 0.96 x."""
    return pd.DataFrame({"x": [1.0, 2, 3, 4, 5, 6], "y": [10.2, 10.9, 12.3, 12.8, 14.1, 14.9]})


def pytest_sessionfinish(session):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("CI") and reporter and reporter.stats.get("skipped"):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
