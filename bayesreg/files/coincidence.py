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
        columns = np.flatnonzero(is_sum(total, expected)).tolist()
        widths = {j: _step(sums[:, j], parts[:, j]) + 2 * abs(total - expected)[j] for j in columns}
        alone = {j: widths[j] * _density(sums[:, j], parts[:, j]) for j in columns}
        likeliest = max(alone, key=alone.__getitem__, default=0)
        for j in columns:
            chance = alone[j]
            # Where y is proportional to x, as on a calibration curve, y adds up if x does.
            if j != likeliest:
                pair = [likeliest, j]
                chance = max(chance, widths[j] * _density_on_line(sums[:, pair], parts[:, pair]))
            by_column[j].append(min(chance, 1))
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
    """Whether a column adds up by design: 5, 10, 15, 20 and 50; doubling; values that recur."""
    sizes = np.unique(np.abs(parts[parts != 0]))
    is_doubling = len(sizes) > 3 and np.isclose(sizes[-1], sizes[:-1].sum(), TOLERANCE, sizes[0])
    is_ladder = (np.diff(parts) > 0).all() and np.abs(sums).max() < 10.5 * _step(sums, parts)
    return bool(len(sizes) < 3 or is_doubling or is_ladder or np.isin(sums, parts).mean() > 0.5)


def _density(sums: Array, parts: Array) -> float:
    """How densely values like the parts would fall where the sums are."""
    return _cauchy(sums.mean() - parts.mean(), max(parts.std(), _step(sums, parts)))


def _density_on_line(sums: Array, parts: Array) -> float:
    """The same for the second of two columns, about its least-squares line on the first."""
    x, y = (parts - parts.mean(axis=0)).T
    far_x, far_y = sums.mean(axis=0) - parts.mean(axis=0)
    if len(parts) < 3 or not x @ x:
        return 0
    slope = x @ y / (x @ x)
    noise = np.std(y - slope * x, ddof=2) * np.hypot(1, far_x / np.linalg.norm(x))
    return _cauchy(far_y - slope * far_x, max(noise, _step(sums[:, 1], parts[:, 1])))


def _cauchy(distance: float, scale: float) -> float:
    """A density whose tail allows for skewed data."""
    return float(1 / (np.pi * scale * (1 + (distance / scale) ** 2)))


def _step(sums: Array, parts: Array) -> float:
    """The largest number of which all the values are multiples: 0.1 for 3.1 and 4.9."""
    values = np.concatenate([sums, parts])
    unit = 10.0 ** (np.floor(np.log10(np.abs(values).max())) - 11)
    return float(unit * np.gcd.reduce(np.round(values / unit).astype(np.int64)))
