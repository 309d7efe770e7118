"""Effective draws per second, from data to draws, against MCMCpack, bayesm and Bambi."""

import subprocess
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from arviz_stats.base import array_stats

import bayesreg as br
from benchmarks.harness import as_frame, clock, duration, note, report, simulate

# A time, and draws as (parameter, chain, draw) with the noise last.
type Run = tuple[float, np.ndarray]

SIZES = ((10, 2), (1000, 10), (100_000, 20))


def ours(model: Callable[[], br.Model], **options: Any) -> Run:
    seconds, posterior = clock(lambda: model().fit(seed=1, **options).posterior)
    scalars = [posterior[name] for name in ("nu", "sigma2") if name in posterior]
    return seconds, np.stack([*posterior.beta.transpose("coef", ...), *scalars])


def in_r(sampler: str, X: np.ndarray, y: np.ndarray, draws: int) -> Run:
    with tempfile.TemporaryDirectory() as folder:
        np.vstack([y, X.T]).tofile(Path(folder, "data"))
        size = map(str, (len(y), X.shape[1] + 1, draws))
        script = Path(__file__).with_name("peers.R")
        subprocess.run(["Rscript", script, sampler, folder, *size], check=True)
        values = np.fromfile(Path(folder, "draws"))
    return values[0], values[1:].reshape(-1, 1, draws)


def in_bambi(formula: str, data: pd.DataFrame, family: str = "gaussian") -> Run:
    import bambi

    def work() -> Any:
        model = bambi.Model(formula, data, family=family)
        return model.fit(inference_method="nutpie", chains=4, random_seed=1, progressbar=False)

    seconds, trace = clock(work, warm=len(data) <= 1000, budget=8)
    names = ["Intercept", *data.columns[:-1], *["nu"] * (family == "t"), "sigma"]
    return seconds, np.stack([trace.posterior[name] for name in names])


def race(job: str, size: tuple[int, int], mine: Run, peer: str, theirs: Run, target: float) -> None:
    (our_time, a), (their_time, b) = mine, theirs
    # The default priors differ a little, so the coefficients' medians may too.
    gaps = (np.median(a, (1, 2)) - np.median(b, (1, 2))) / a.std((1, 2))
    if np.abs(gaps[: size[1]]).max() > 0.2:
        raise SystemExit(f"{peer} and bayesreg disagree on {job}: by {gaps} posterior sds.")
    gain = array_stats.ess(a).min() / array_stats.ess(b).min()
    report(f"{job}, ESS/s", f"{size[0]:,} × {size[1]}", our_time, peer, their_time, target, gain)


def against_r() -> None:
    for size, default, gibbs in zip(SIZES, (2, 5, 100), (2, 10, 100), strict=True):
        X, y = simulate(*size)
        model, from_arrays = partial(br.Model, *as_frame(X, y)), partial(br.rls, X, y)
        race(
            "default fit from a formula",
            size,
            ours(model),
            "MCMCregress",
            in_r("MCMCregress", X, y, 4000),
            default,
        )
        race(
            "default fit from arrays",
            size,
            ours(from_arrays),
            "runiregGibbs",
            in_r("runiregGibbs", X, y, 4000),
            default,
        )
        mine = ours(model, method="gibbs", draws=10_000)
        race(
            "Gibbs, 40,000 draws",
            size,
            mine,
            "MCMCregress",
            in_r("MCMCregress", X, y, 40_000),
            gibbs,
        )
        fits = iter([model().fit() for _ in range(201 if size[0] < 10**4 else 30)])
        seconds = np.median(
            [clock(lambda f=fit: f.idata, warm=False, budget=1e-9)[0] for fit in fits]
        )
        note("further cost of `fit.idata`", f"{size[0]:,} × {size[1]}", duration(seconds))


def against_bambi() -> None:
    for size, target in zip(SIZES, (2, 2, 50), strict=True):
        formula, data = as_frame(*simulate(*size))
        model = partial(br.Model, formula, data)
        first = clock(lambda m=model: m().fit("nuts", seed=1), warm=False, budget=1e-9)[0]
        race("NUTS", size, ours(model, method="nuts"), "Bambi", in_bambi(formula, data), target)
        note("NUTS, first call, which compiles", f"{size[0]:,} × {size[1]}", duration(first))


def robust() -> None:
    X, y = simulate(1000, 10)
    formula, data = as_frame(X, y + np.random.default_rng(1).standard_t(3, len(y)))
    mine = ours(partial(br.Model, formula, data, errors=br.StudentT()))
    race("Student-t by Gibbs", (1000, 10), mine, "Bambi", in_bambi(formula, data, "t"), 5)
