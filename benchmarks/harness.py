"""Data, clocks and the table of ratios that the benchmarks share."""

import statistics
import time
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd


def simulate(n: int, p: int, seed: int = 0) -> tuple[np.ndarray, np.ndarray]:
    """`p` counts the intercept. The predictors are correlated, and not centred."""
    rng = np.random.default_rng(seed)
    X = rng.normal(2, 1, (n, p - 1)) + 0.5 * rng.normal(size=(n, 1))
    return X, 1 + X @ rng.normal(size=p - 1) + rng.normal(size=n)


def as_frame(X: np.ndarray, y: np.ndarray) -> tuple[str, pd.DataFrame]:
    names = [f"x{j + 1}" for j in range(X.shape[1])]
    return f"y ~ {' + '.join(names)}", pd.DataFrame(X, columns=names).assign(y=y)


def clock(work: Callable[[], Any], *, warm: bool = True, budget: float = 2.0) -> tuple[float, Any]:
    """The median time of as many runs as fit in `budget` seconds, and the last run's result."""
    if warm:
        work()
    times: list[float] = []
    while sum(times) < budget and len(times) < 200:
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    return statistics.median(times), result


def heading() -> None:
    print("| job | size | bayesreg | peer | peer's time | ratio | target | |")
    print("| --- | --- | --- | --- | --- | --- | --- | --- |")


def report(
    job: str,
    size: str,
    ours: float,
    peer: str,
    theirs: float,
    target: float | None,
    gain: float = 1,
) -> None:
    """`gain` is our ESS over theirs, where the ratio is one of ESS per second."""
    ratio = gain * theirs / ours
    goal = f"{target:.3g}× | {'met' if ratio >= target else 'MISSED'}" if target else " |"
    shown = f"{ratio:,.0f}" if ratio >= 100 else f"{ratio:.3g}"
    print(
        f"| {job} | {size} | {duration(ours)} | {peer} | {duration(theirs)} | {shown}× | {goal} |",
        flush=True,
    )


def note(job: str, size: str, result: str) -> None:
    print(f"| {job} | {size} | {result} | | | | | |", flush=True)


def duration(seconds: float) -> str:
    return f"{seconds * 1e3:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"
