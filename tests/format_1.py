"""Fits saved in format 1, and the answers that they gave when they were saved.

The files in fixtures/format_1 were written by running this script with commit 6303f73 on the
path. They are never written again: every later release must read them.
"""

import json
import warnings
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd

import bayesreg as br

FOLDER = Path(__file__).parent / "fixtures" / "format_1"
NEW = {"x": [2.5, 6.0], "z": [3.0, 4.0], "g": ["a", "c"], "t": [True, False], "k": [2, 1]}


def answers(fit):
    """All that a fit says in numbers, by name. What it refuses to say is left out."""
    last = fit.model.coefficients[-1]
    questions = {
        "summary": lambda: fit.summary()[["mean", "sd", "lower", "upper", "median"]],
        "predict": lambda: fit.predict(NEW),
        "probability": lambda: fit.probability(last, lower=0),
        "log_evidence": fit.log_evidence,
        "bayes_factor": lambda: fit.bayes_factor(last, log=True),
        "prior_covariance": lambda: fit.model.prior.covariance,
        "log_prior": lambda: fit.idata["log_prior"].to_dataset().to_dataarray()[:, 0, :3],
        "inclusion": lambda: fit.inclusion,
    }
    if fit.method == "exact":  # PSIS refits, and a later sampler may draw differently
        questions["elpd"] = lambda: fit.loo().elpd
    found = {}
    for name, ask in questions.items():
        with suppress(br.BayesregError, AttributeError, KeyError):
            found[name] = np.asarray(ask(), dtype=float).tolist()
    return found


def _fits():
    import dask.dataframe as dd
    import preliz as pz

    rng = np.random.default_rng(1)
    x, z = rng.uniform(1, 9, (2, 15)).round(2)
    data = pd.DataFrame(
        {"x": x, "z": z, "g": list("abc") * 5, "t": z > 4, "k": [0, 1, 2, 1, 1] * 3}
    )
    data["y"] = (3 + 2 * x + 1.5 * (data.g == "b") + data.t + rng.normal(size=15)).round(2)
    spoilt = data.assign(y=data.y + 12 * (data.index == 4))
    few = {"draws": 10, "chains": 2, "seed": 1}
    preliz = br.Prior(slopes=pz.Laplace(0, 3), sigma=pz.HalfCauchy(2))
    return {
        "student_t": br.Model("y ~ x", spoilt, errors=br.StudentT()).fit(**few),
        "average": br.average("y ~ g + x + z", data, **few),
        "preliz": br.Model("y ~ x", data, prior=preliz).fit(**few),
        "streamed": br.Model("y ~ g + scale(x)", dd.from_pandas(data, 2)).fit(**few),
        "updated": br.Model("y ~ g + x", data[:9]).fit(**few).update(data[9:]),
        "bases": br.Model("log(y) ~ poly(x, 2) + bs(z, df=4)", data).fit(**few),
        "booleans": br.Model("y ~ x + C(t) + I(t & k == 1)", data).fit(**few),
        "boolean_column": br.Model("y ~ x * t", data).fit(**few),
        "arrays": br.rpo(x, data.y.to_numpy()).fit(**few),
    }


if __name__ == "__main__":
    warnings.simplefilter("ignore", br.BayesregWarning)  # twenty draws are too few for a sampler
    for name, fit in _fits().items():
        fit.save(FOLDER / f"{name}.nc")
    loaded = {path.stem: br.load(path) for path in sorted(FOLDER.glob("*.nc"))}
    lines = (f"{json.dumps(name)}: {json.dumps(answers(fit))}" for name, fit in loaded.items())
    (FOLDER / "answers.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")
