"""Which rows train each replicate: drawn from a seed, or supplied and checked."""

import numbers
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from bayesreg import arguments, limits
from bayesreg.arrays import Array
from bayesreg.errors import BayesregError

_MOST_REPLICATES = 100_000


@dataclass(frozen=True)
class RandomSplits:
    """Drawn afresh for each pass, since a hundred splits of many rows would outweigh the data."""

    n: int
    size: int
    replicates: int
    seed: int

    @classmethod
    def of(cls, n: int, train: float, replicates: int, seed: int) -> "RandomSplits":
        size = arguments.positive("train", train)
        if size < 1:
            size = round(size * n)
        elif not isinstance(train, numbers.Integral):
            size = 0
        if not 0 < size < n:
            raise BayesregError(
                f"train must be a share below 1 or a whole number of rows, and leave some of the "
                f"{n:,} rows on each side; got {train!r}."
            )
        replicates = arguments.count("replicates", replicates)
        limits.require(replicates, _MOST_REPLICATES, "replicates", "A few hundred are plenty.")
        return cls(n, int(size), replicates, seed)

    def __iter__(self) -> Iterator[Array]:
        rng = np.random.default_rng(self.seed)
        return (np.sort(rng.permutation(self.n)[: self.size]) for _ in range(self.replicates))


def supplied(splits: Any, n: int) -> list[Array]:
    if isinstance(splits, pd.DataFrame):
        splits = splits.to_numpy()
    listed = isinstance(splits, Iterable) and not isinstance(splits, str | Mapping)
    given = islice(splits if listed else (), _MOST_REPLICATES + 1)  # an iterator may have no end
    checked = [_positions(each, k, n) for k, each in enumerate(given)]
    limits.require(len(checked), _MOST_REPLICATES, "splits", "A few hundred are plenty.")
    if not checked:
        raise BayesregError(
            "splits must hold each replicate's training rows, as lists of positions."
        )
    return checked


def _positions(split: Any, replicate: int, n: int) -> Array:
    try:
        rows = np.asarray(split)
    except ValueError:  # ragged, as (train, test) pairs are
        rows = np.empty(())
    if rows.ndim != 1 or rows.dtype.kind not in "fiu" or (rows != np.round(rows)).any():
        fault = "must be one list of whole numbers, the training rows' positions"
    elif ((rows < 0) | (rows >= n)).any():
        fault = (
            f"has a position outside 0 to {n - 1:,}. Positions count from 0, where R's start at 1"
        )
    elif len(np.unique(rows)) < len(rows):
        fault = "names a row twice"
    elif not 0 < len(rows) < n:
        fault = "must leave some rows to train on and some to test"
    else:
        return rows.astype(int)
    raise BayesregError(f"Split {replicate} {fault}.")
