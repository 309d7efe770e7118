"""Rows of means, sds and the like, which students work out under a table or under each block."""

import re
from itertools import pairwise

import numpy as np

from bayesreg.arrays import Array

type Known = np.ma.MaskedArray  # a table's numbers, with its empty cells masked

MEAN = re.compile(r"(m[ée]dias?|means?|averages?)\b", re.IGNORECASE)
MOST_ROWS = 10  # of statistics under one table


def statistics_at_foot(values: Array, named_mean: Array, is_sum: Array) -> Array:
    """The last rows, from a sum or a mean of all the rows above, that are statistics of those."""
    found = np.zeros(len(values), bool)
    is_named = named_mean & (named_mean.sum() == 1)  # a label that recurs is a level
    for start in range(max(len(values) - MOST_ROWS, 0), len(values)):
        data = np.ma.masked_invalid(values[:start][~is_sum[:start]])
        if len(data) < 3:
            continue
        foot = range(start, len(values))
        means = [start + at for at in _means(values[start:], data)]
        if not means and not is_sum[start]:
            continue
        sums = [row for row in foot if _is_plain_sum(values[row], data)]
        sums += [start] if is_sum[start] else []
        is_sure = any(sums or is_named[row] or _is_finer(values[row], data) for row in means)
        statistics = _statistics(data)
        is_statistic = [any(_is(values[row], each) for each in statistics) for row in foot]
        # A statistic above the sum or the mean could be a row of data, as the median often is.
        if (is_sure and start in sums + means) or (is_sum[start] and all(is_statistic)):
            found[start:] = is_statistic
            break
    return found


def block_means(values: Array, named_mean: Array) -> Array:
    """The rows called Média, if they are several and each is the mean of the block above it."""

    def closes_block(before: int, end: int) -> bool:
        block = np.ma.masked_invalid(values[before + 1 : end])
        return len(block) > 1 and bool(_means(values[[end]], block))

    ends = np.flatnonzero(named_mean).tolist()
    are_means = len(ends) > 1 and all(closes_block(*pair) for pair in pairwise([-1, *ends]))
    return named_mean & are_means


def _statistics(data: Known) -> list[Array]:
    variances = [data.var(axis=0, ddof=ddof) for ddof in (0, 1)]
    spreads = [*variances, *map(np.ma.sqrt, variances)]
    places = [data.mean(axis=0), np.ma.median(data, axis=0), data.min(axis=0), data.max(axis=0)]
    sizes = [data.sum(axis=0), data.count(axis=0)]
    return [np.ma.filled(each, np.nan) for each in (*spreads, *places, *sizes)]


def _is(row: Array, statistic: Array) -> bool:
    """Whether each number of the row is the statistic, rounded to as many decimals as it has."""
    filled = np.flatnonzero(~np.isnan(row))
    return len(filled) > 0 and all(
        abs(row[j] - statistic[j]) <= 0.501 * _last_place(row[[j]]) + 1e-9 * abs(row[j])
        for j in filled
    )


def _means(rows: Array, data: Known) -> list[int]:
    """Which rows are the mean. Small whole numbers often round to it, so they must be close."""
    mean = data.mean(axis=0).filled(np.nan)

    def is_close(row: Array) -> bool:
        room = 0.05 * data.std(axis=0).filled(0) + 1e-9 * np.abs(mean)
        filled = ~np.isnan(row)
        return bool(filled.sum() > 1 and (np.abs(row - mean) <= room)[filled].all())

    return [at for at, row in enumerate(rows) if _is(row, mean) and is_close(row)]


def _is_plain_sum(row: Array, data: Known) -> bool:
    """Whether the row is the sum, and larger than the data in several columns."""
    is_larger = row > data.max(axis=0).filled(np.inf)
    return bool(is_larger.sum() > 1) and _is(row, data.sum(axis=0).filled(np.nan))


def _is_finer(row: Array, data: Known) -> bool:
    """Whether the row has more decimals than the data, by two over all its columns."""
    filled = np.flatnonzero(~np.isnan(row))
    ratios = [max(_last_place(data[:, j].compressed()) / _last_place(row[[j]]), 1) for j in filled]
    return bool(np.prod(ratios) > 50)


def _last_place(values: Array) -> float:
    """0.01 for 3.25 and 4.5, and 1 for whole numbers."""
    decimals = next((each for each in range(15) if (values.round(each) == values).all()), 15)
    return 10.0**-decimals
