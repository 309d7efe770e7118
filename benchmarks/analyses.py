"""What follows a fit: leave-one-out, prediction, checks, splits, averaging and the report."""

import tempfile
import tracemalloc
from functools import partial
from pathlib import Path

import arviz as az
import numpy as np
import statsmodels.api as sm
import statsmodels.formula.api as smf

import bayesreg as br
from benchmarks.harness import as_frame, clock, duration, note, report, simulate


def leave_one_out() -> None:
    model = br.rls(*simulate(1000, 10))
    idata = model.fit(seed=1).idata.load()
    ours, exact = clock(lambda: model.fit().loo())
    theirs, psis = clock(partial(az.loo, idata))
    if abs(exact.elpd - psis.elpd) > 0.5:
        raise SystemExit(f"Exact LOO gave {exact.elpd}, and PSIS {psis.elpd}.")
    report("fit and `loo()`", "1,000 × 10", ours, "`az.loo`", theirs, 2)


def growth() -> None:
    """Time and memory at two sizes, ten times apart."""
    for n in (10**5, 10**6):
        formula, data = as_frame(*simulate(n, 20))
        model = br.Model(formula, data)
        calls = {"loo": (), "predict": (data,), "check": ()}
        for name, arguments in calls.items():

            def work(model=model, name=name, arguments=arguments):
                return getattr(model.fit(), name)(*arguments)

            seconds = clock(work, warm=False)[0]
            tracemalloc.start()
            work()
            peak = tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
            note(f"`{name}()`", f"{n:,} × 20", f"{duration(seconds)}, {peak / 1e6:.0f} MB")


def holdout() -> None:
    _, data = as_frame(*simulate(30, 2))
    rng, formulas = np.random.default_rng(0), ("y ~ x1", "y ~ 0 + x1")
    splits = [np.sort(rng.choice(30, 20, replace=False)) for _ in range(100)]

    def loop() -> list[float]:
        pairs = [(data.iloc[rows], data.drop(rows)) for rows in splits]
        return [
            ((smf.ols(formula, train).fit().predict(test) - test.y) ** 2).mean()
            for formula in formulas
            for train, test in pairs
        ]

    def ours() -> object:
        first, second = (br.Model(formula, data) for formula in formulas)
        return first.holdout(second, splits=splits)

    (our_time, result), (their_time, errors) = clock(ours), clock(loop)
    found = result.replicates.query("method == 'least_squares'")["mse"]
    np.testing.assert_allclose(np.sort(found), np.sort(errors))
    report(
        "`holdout`, 100 splits of RLS and RPO",
        "30 × 2",
        our_time,
        "a loop of `smf.ols`",
        their_time,
        10,
    )


def averaging() -> None:
    X, y = simulate(47, 16)
    design = sm.add_constant(X)
    ours = clock(partial(br.average, *as_frame(X, y), prior=br.Prior.zellner(47)))[0]
    theirs = clock(lambda: [sm.OLS(y, design).fit() for _ in range(1000)])[0]
    report("`average`, 32,768 models", "47 × 16", ours, "1,000 × `sm.OLS`", theirs, 1)


def large_report() -> None:
    fit = br.Model(*as_frame(*simulate(10**6, 20))).fit(seed=1)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "report.html")
        seconds = clock(partial(fit.report, path, nuts=False), warm=False)[0]
        size = path.stat().st_size / 1e6
    note("`report(nuts=False)`", "1,000,000 × 20", f"{duration(seconds)}, a file of {size:.1f} MB")
