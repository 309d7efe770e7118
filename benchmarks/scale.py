"""Tall, wide, larger than memory, and a whole script from a cold start."""

import subprocess
import sys
import tempfile
import warnings
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import statsmodels.api as sm
from pyarrow import csv, parquet

import bayesreg as br
from benchmarks.harness import as_frame, clock, duration, note, report, simulate

_DATA = "{'x': [3, 3, 4, 5, 6, 6, 7, 8, 8, 9], 'y': [9, 5, 12, 9, 14, 16, 22, 18, 24, 22]}"
_SCRIPTS = {
    "bayesreg": f"import bayesreg as br; print(br.Model('y ~ x', {_DATA}).fit().summary())",
    "statsmodels": "import statsmodels.formula.api as smf\n"
    f"print(smf.ols('y ~ x', {_DATA}).fit().summary())",
    "Bambi": "import arviz, bambi, pandas\n"
    f"model = bambi.Model('y ~ x', pandas.DataFrame({_DATA}))\n"
    "print(arviz.summary(model.fit(inference_method='nutpie', chains=4, progressbar=False)))",
}
# VmHWM is this process's own peak, where getrusage would count its parent's too.
_STREAM = """
import re, sys, bayesreg as br
slope = br.Model("y ~ .", sys.argv[1]).fit().summary().loc["beta[x1]", "mean"]
print(slope, re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
"""


def python(*arguments: object) -> str:
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def tall_and_wide() -> None:
    for (n, p), target in {(10**6, 20): 5, (2000, 500): 1 / 3}.items():
        X, y = simulate(n, p)
        design, size = sm.add_constant(X), f"{n:,} × {p}"
        ours, posterior = clock(lambda X=X, y=y: br.rls(X, y).fit(seed=1).posterior)
        theirs, classical = clock(lambda X=design, y=y: sm.OLS(y, X).fit(), budget=5)
        gaps = (posterior.beta.mean(("chain", "draw")) - classical.params) / classical.bse
        if np.abs(gaps).max() > 0.2:
            raise SystemExit(f"statsmodels and bayesreg disagree at {size}.")
        report("whole fit from arrays", size, ours, "`sm.OLS`", theirs, target)
        if n > p**2:
            report(
                "the same, against the floor",
                size,
                ours,
                "`X.T @ X`",
                clock(lambda X=design: X.T @ X)[0],
                None,
            )
    X, y = simulate(100, 5000)
    with warnings.catch_warnings(action="ignore", category=br.BayesregWarning):  # rows < columns
        note(
            "fit and summary",
            "100 × 5,000",
            duration(clock(lambda: br.rls(X, y).fit().summary())[0]),
        )


def cold_start() -> None:
    python("-m", "compileall", "-q", Path(br.__file__).parent)
    subprocess.run([sys.executable, "-m", "compileall", "-qq", "-j0", sys.prefix], check=False)
    times = {
        name: clock(partial(python, "-c", code), budget=8)[0] for name, code in _SCRIPTS.items()
    }
    for peer, target in {"statsmodels": 1.3, "Bambi": 4}.items():
        report("whole script", "10 × 2", times["bayesreg"], peer, times[peer], target)
    command = partial(python, "-m", "bayesreg")
    note("`bayesreg --help`", "", duration(clock(partial(command, "--help"))[0]))
    with tempfile.TemporaryDirectory() as folder:
        job = ("allergy", "time ~ dose")
        fit = clock(partial(command, "fit", *job), budget=8)[0]
        page = clock(
            partial(command, "report", *job, "--no-nuts", "-o", Path(folder, "a.html")), budget=15
        )[0]
    report("`bayesreg report --no-nuts`", "10 × 2", page, "`bayesreg fit`", fit, 1 / 5)


def larger_than_memory() -> None:
    X, y = simulate(10**6, 10)
    expected, batch = sm.OLS(y, sm.add_constant(X)).fit().params[1], pa.table(as_frame(X, y)[1])
    for suffix, writer in {"parquet": parquet.ParquetWriter, "csv": csv.CSVWriter}.items():
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, f"data.{suffix}")
            with writer(path, batch.schema) as out:
                for _ in range(20):
                    out.write_table(batch)
            seconds, printed = clock(partial(python, "-c", _STREAM, path), warm=False, budget=1e-9)
        slope, kilobytes = map(float, printed.split())
        if abs(slope - expected) > 1e-6:
            raise SystemExit(f"The streamed {suffix} file gave {slope}, and not {expected}.")
        note(
            f"streamed {suffix}",
            "20,000,000 × 10",
            f"{duration(seconds)}, {kilobytes / 1e3:.0f} MB",
        )
