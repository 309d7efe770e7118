"""Seeded damage to prior files and saved fits. Run as `fuzz_storage.py KIND FOLDER ROUNDS SEED`.

It prints each input that raises anything but a BayesregError, or loads as another fit.
"""

import copy
import json
import math
import random
import resource
import sys
import traceback
import warnings
import zlib
from pathlib import Path

import h5py
import numpy as np

import bayesreg as br
from bayesreg.cli.inputs import prior_named
from bayesreg.storage import integrity

MEMORY = 4 * 2**30
FORMAT_1 = Path(__file__).parent / "fixtures" / "version_1.nc"
DATA = {
    "x": [1.0, 2, 3, 4, 5, 6, 7, 8],
    "g": list("abababab"),
    "w": [1, 2, 1, 2, 1, 1, 2, 1],
    "y": [3.1, 4.9, 7.2, 8.8, 11.1, 13.0, 15.2, 16.7],
}
NUMBERS = [0, -1, 1, 2, 0.5, -0.5, 1e-320, 1e-200, 1e200, 1e308, 10**12, 10**400]
ODD_VALUES = [
    *NUMBERS,
    *(math.inf, -math.inf, math.nan, True, False, "", "x", "Normal", "Flat", "Truncated"),
    *([], [1], [[1, 2], [3]], [[]], ["a"], {}, {"family": "Flat"}, {"x": {}}),
]
NORMAL, NOISE = (
    {"family": "Normal", "mean": 0, "sd": 10},
    {"family": "InverseGamma", "shape": 2, "scale": 1},
)
LAPLACE = {"family": "Laplace", "mu": 0, "b": 1}
PRIORS = [
    {"intercept": {"family": "Flat"}, "slopes": {"x": NORMAL}, "sigma2": NOISE},
    {"coefficients": [NORMAL, NORMAL], "sigma": 2},
    {"slopes": {"family": "MultivariateNormal", "mean": [0], "covariance": [[1]]}},
    {"family": "conjugate", "mean": [0, 1], "covariance": [[2, 1], [1, 2]], "sigma2": NOISE},
    {"family": "zellner", "g": 4},
    {"sigma2": {"family": "InverseGammaKernel", "shape": 0, "scale": 0}},
    {"sigma": {"family": "HalfCauchy", "beta": 2}},
    {"sigma": {"family": "Truncated", "dist": LAPLACE, "lower": 0, "upper": 9}},
    {"slopes": {"family": "Mixture", "dists": [LAPLACE, LAPLACE], "weights": [1, 2]}},
]


def places(tree):
    """Each (container, key) in nested dicts and lists."""
    keys = tree if isinstance(tree, dict) else range(len(tree)) if isinstance(tree, list) else ()
    for key in keys:
        yield tree, key
        yield from places(tree[key])


def altered(rng, tree, values):
    tree = copy.deepcopy(tree)
    everywhere = list(places(tree))
    (container, key), (other, other_key) = rng.choice(everywhere), rng.choice(everywhere)
    match rng.randrange(6):
        case 0:
            del container[key]
        case 1:
            container[key] = copy.deepcopy(other[other_key])
        case _:
            container[key] = rng.choice(values)
    return tree, f"{key}: {str(container)[:300]}"


def damaged(rng, content):
    start, size = rng.randrange(len(content)), rng.choice([1, 1, 8, 512])
    noise = rng.choice([bytes(size), b"\xff" * size, rng.randbytes(size), b""])
    return content[:start] + noise + content[start + size :], f"{noise[:8]}, {size} at {start}"


def toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key} = {toml(each)}" for key, each in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(toml, value)) + "]"
    return repr(value) if isinstance(value, float) else json.dumps(value)


def prior_files(rng, path):
    def use():
        model = br.Model("y ~ x", DATA, prior=prior_named(str(path)))
        repr(model if model.prior.others else model.fit(draws=4, seed=0))

    for content in ("g = " + "9" * 5000, "slopes = " + "[" * 5000):
        path.write_text(content)
        yield use, content[:30]
    while True:
        prior, _ = altered(rng, rng.choice(PRIORS), ODD_VALUES)
        content = "\n".join(f"{key} = {toml(each)}" for key, each in prior.items()).encode()
        if content and rng.random() < 0.2:
            content, _ = damaged(rng, content)
        path.write_bytes(content)
        yield use, content[:300]


def saved(fit, path):
    fit.save(path)
    return path.read_bytes()


def damaged_bytes(rng, path):
    fit = br.load(FORMAT_1)
    originals = [FORMAT_1.read_bytes(), saved(fit, path)]

    def use():
        loaded = br.load(path)
        np.testing.assert_array_equal(loaded.draws.beta, fit.draws.beta)
        assert loaded.predict().equals(fit.predict())

    while True:
        content, change = damaged(rng, rng.choice(originals))
        path.write_bytes(content)
        yield use, change


def altered_records(rng, path):
    few = {"draws": 4, "chains": 1, "seed": 0}
    fits = [
        br.Model("log(y) ~ poly(x, 2) + g", DATA, weights="w").fit(**few),
        br.Model("y ~ scale(x)", DATA, prior=br.Prior.vague(), errors=br.StudentT()).fit(**few),
        br.average("y ~ x + g", DATA, **few),
    ]
    originals = [saved(each, path) for each in fits]

    def use():
        loaded = br.load(path)
        repr(loaded)
        loaded.predict(DATA)

    while True:
        path.write_bytes(rng.choice(originals))
        with h5py.File(path, "r+") as file:
            attributes = file["bayesreg"].attrs
            record, change = altered(rng, json.loads(attributes["record"]), [*ODD_VALUES, None])
            attributes["record"] = json.dumps(record)
            attributes["crc32"] = zlib.crc32(attributes["record"].encode())
        path.write_bytes(integrity.sealed(path.read_bytes()))
        yield use, change


def main(kind, folder, rounds, seed):
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))
    warnings.simplefilter("ignore")
    cases = globals()[kind](random.Random(int(seed)), Path(folder, "case"))
    refused = 0
    for _ in range(int(rounds)):
        use, change = next(cases)
        try:
            use()
        except br.BayesregError:
            refused += 1
        except Exception as error:
            ours = [
                each for each in traceback.extract_tb(error.__traceback__) if "bayesreg" in each[0]
            ]
            print(change, repr(error)[:200], *ours[-1:], sep="\n    ", flush=True)
    print(refused, "refused")


if __name__ == "__main__":
    main(*sys.argv[1:])
