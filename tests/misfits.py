"""Data with a known truth, for counting how often `check()` is right.

Run as a script, this prints the table in docs/checks.md.
"""

from collections import Counter

import numpy as np
import pandas as pd
from scipy import signal

import bayesreg as br
from bayesreg.analyses.checks import check

ROWS, RUNS = 96, 300
CHECKS = ("curvature", "unequal spread", "skew", "heavy tails", "serial correlation", "line")


def base(rng, n):
    data = pd.DataFrame({"x": rng.uniform(0, 4, n), "g": np.resize(list("abcd"), n)})
    return data.assign(w=rng.uniform(0.25, 4, n))


def by_level(data, *values):
    return data.g.map(dict(zip("abcd", values, strict=True))).to_numpy(float)


# Each takes the data and Normal errors, and gives the errors that the model does not expect.
ERRORS = {
    "sound": lambda data, e, rng: e,
    "curvature": lambda data, e, rng: e + 0.6 * (data.x - 2) ** 2,
    "unequal spread": lambda data, e, rng: e * (0.3 + 0.6 * data.x),
    "skew": lambda data, e, rng: rng.exponential(size=len(e)) - 1,
    "heavy tails": lambda data, e, rng: rng.standard_t(2, len(e)),
    "serial correlation": lambda data, e, rng: signal.lfilter([1], [1, -0.6], e),
    "sds 8, 1, 1, 8": lambda data, e, rng: e * by_level(data, 8, 1, 1, 8),
    "sds 2, 1, 1, 1": lambda data, e, rng: e * by_level(data, 2, 1, 1, 1),
    "line": lambda data, e, rng: e,
}
SETTINGS = (
    "plain",
    "categories",
    "weights",
    "sorted by y",
    "an outlier",
    "t errors",
    "t, an outlier",
    "t, a slipped x",
)


def simulated(misfit, setting, seed, n=ROWS):
    rng = np.random.default_rng([seed, n])
    data, options = base(rng, n), {}
    robust = setting.startswith("t")
    noise = rng.standard_t(4, n) / 1.2 if setting == "t errors" else rng.normal(size=n)
    errors = ERRORS[misfit](data, noise, rng)
    if setting == "weights":
        errors, options["weights"] = errors / np.sqrt(data.w), "w"
    grouped = setting == "categories" or misfit.startswith("sds")
    data["y"] = 1 + 2 * data.x + errors + grouped * by_level(data, 0, 1, -1, 2)
    if "outlier" in setting:
        data.loc[n // 3, "y"] += 30 * np.std(errors)
    if "slipped" in setting:
        data.loc[data.x.idxmax(), "x"] *= 10
    if setting == "sorted by y":
        data = data.sort_values("y")
    if misfit == "line":
        options["prior"] = br.Prior(intercept=br.Normal(1 + 6.8 * 0.3, sd=0.3))
    formula = "y ~ x + g" if grouped else "y ~ x"
    return br.Model(formula, data, errors=br.StudentT() if robust else None, **options)


def verdicts(model):
    """As `model.fit().check()`. No alarm rests on a Student-t fit's draws, which are slow."""
    if not model.problem.errors:
        return model.fit(draws=4).check()
    return check(model.problem, pd.DataFrame({"influential": [False]}), None, None)


def rates(misfit, setting, runs, n=ROWS):
    """The share of runs in which each check raises an alarm, and in which "any" does."""
    counts = Counter()
    for seed in range(runs):
        checks = verdicts(simulated(misfit, setting, seed, n))
        counts.update([*checks.index[checks.alarm], *["any"] * (not checks.ok)])
    return {name: counts[name] / runs for name in (*CHECKS, "any")}


def looked_for(misfit):
    return "unequal spread" if misfit.startswith("sds") else misfit.replace("sound", "any")


if __name__ == "__main__":
    table = {m: {s: rates(m, s, RUNS)[looked_for(m)] for s in SETTINGS} for m in ERRORS}
    print(pd.DataFrame(table).T.map("{:.0%}".format).to_markdown())
