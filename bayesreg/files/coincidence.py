"""How likely it is that some rows add up to others by mere chance. Empty cells are zeros."""

from collections import defaultdict
from itertools import pairwise
from math import comb, prod

import numpy as np

from bayesreg.arrays import Array

TOLERANCE = 0.005  # totals are often worked out before their parts are rounded
BY_DESIGN = 0.2  # the least chance of a column whose values were chosen, and not measured
MOST_BLOCKS = 20


def adds_up(total: Array, expected: Array) -> Array:
    """Whether each total is the expected one, but for rounding."""
    return np.abs(total - expected) <= TOLERANCE * np.abs(expected)


def is_sum(total: Array, expected: Array) -> Array:
    """As `adds_up`, but zeros show nothing."""
    return (total != 0) & adds_up(total, expected)


def chance_together(numbers: Array, marked: Array, times: int = 1) -> float:
    """The chance that the marked rows add up so nearly to `times` the total of the rest."""
    return _chance(numbers, marked, [(numbers[marked], numbers[~marked])], times)


def chance_by_block(numbers: Array, marked: Array) -> float:
    """The chance that most marked rows add up so nearly to the run of rows above each."""
    bounds = pairwise([-1, *np.flatnonzero(marked)])
    runs = [(before + 1, end) for before, end in bounds if end - before > 2][:MOST_BLOCKS]
    return _chance(numbers, marked, [(numbers[[end]], numbers[start:end]) for start, end in runs])


def _chance(
    numbers: Array, marked: Array, blocks: list[tuple[Array, Array]], times: int = 1
) -> float:
    """The product over the columns that add up, times the ways to pick so many columns.

    Each block is some sums and their parts. Equal chances count once, as one coincidence: a column
    in other units, or the same doses in every block.
    """
    by_column: dict[int, list[float]] = defaultdict(list)
    for sums, parts in blocks:
        total, expected = sums.sum(axis=0), times * parts.sum(axis=0)
        for j in np.flatnonzero(is_sum(total, expected)).tolist():
            by_column[j].append(_column_chance(sums[:, j], parts[:, j], total[j] - expected[j]))
    chances = []
    for j, matches in by_column.items():
        if 2 * len(matches) > len(blocks):
            chance = _of_all(matches) * comb(len(blocks), len(matches))
            is_designed = _is_designed(numbers[marked, j], numbers[~marked, j])
            chances.append(min(max(chance, BY_DESIGN if is_designed else 0), 1))
    filled = np.count_nonzero(numbers[marked].any(axis=0))
    return _of_all(chances) * comb(filled, len(chances))


def _of_all(chances: list[float]) -> float:
    return prod({float(f"{each:.6g}") for each in chances})


def _is_designed(sums: Array, parts: Array) -> bool:
    """Whether a column adds up by design: 1, 2 and then 3; doubling; or values that recur."""
    sizes = np.unique(np.abs(parts[parts != 0]))
    is_doubling = len(sizes) > 3 and np.isclose(sizes[-1], sizes[:-1].sum(), TOLERANCE, sizes[0])
    return bool(len(sizes) < 3 or is_doubling or np.isin(sums, parts).mean() > 0.5)


def _column_chance(sums: Array, parts: Array, miss: float) -> float:
    """The width of the target, times a Cauchy density there, whose tail allows for skewed data."""
    step = _step(np.concatenate([sums, parts]))
    scale = max(parts.std(), step)
    distance = (sums.mean() - parts.mean()) / scale
    return float(min((step + 2 * abs(miss)) / (np.pi * scale * (1 + distance**2)), 1))


def _step(values: Array) -> float:
    """The largest number of which all the values are multiples: 0.1 for 3.1 and 4.9."""
    unit = 10.0 ** (np.floor(np.log10(np.abs(values).max())) - 11)
    return float(unit * np.gcd.reduce(np.round(values / unit).astype(np.int64)))
