"""Fits in format 1 whose formulas are now read, or named, in another way.

The files in fixtures/format_1_formulas were written by running this script with commit 6303f73 on
the path. They are never written again.
"""

import json
from pathlib import Path

import numpy as np
import pandas as pd

import bayesreg as br

FOLDER = Path(__file__).parent / "fixtures" / "format_1_formulas"
FORMULA = (
    "y / (1 + (t & k == 1)) ~ (0 + x) + z %in% g + center(t | k - 1 > 0) + bs(w, 3, 2) + {x**2}"
    " + I(log(x - 2) > 0) + C(code) + offset(t & k == 0)"
)


def data():
    table = pd.read_csv(Path(__file__).parent / "fixtures" / "r_formulas" / "data.csv")
    return table.assign(code=np.where(table.h == "u", 10**15, 2 * 10**15), pi=table.u)


def answers(fit):
    return {
        "summary": fit.summary()["mean"].tolist(),
        "predict": fit.predict(data()[:12])["mean"].tolist(),
        "left side": fit.problem.design.rows().y.tolist(),
    }


if __name__ == "__main__":
    few = {"draws": 5, "chains": 1, "seed": 1}
    stated = {"center(t|k-1>0)": br.Normal(0, sd=0.1), "C(code)[T.2e+15]": br.Normal(1, sd=0.1)}
    fits = {
        "model": br.Model(FORMULA, data(), prior=br.Prior(slopes=stated)).fit(**few),
        "average": br.average(
            "y ~ . - pi + I(t & k - 1 == 1)",
            data()[["y", "x", "t", "k", "pi"]],
            always="I(t & k - 1 == 1)",
            **few,
        ),
    }
    for name, fit in fits.items():
        fit.save(FOLDER / f"{name}.nc")
    saved = {name: answers(br.load(FOLDER / f"{name}.nc")) for name in fits}
    (FOLDER / "answers.json").write_text(json.dumps(saved) + "\n")
