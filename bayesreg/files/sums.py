"""Which rows of a table sum up others: grand totals and subtotals, with a label or without.

Each search proposes sets of rows, and the arithmetic decides: rows are sums if data would be very
unlikely to add up so well. The more else sets them apart, the less unlikely it has to be.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Self

import numpy as np
import pandas as pd

from bayesreg.arrays import Array
from bayesreg.files.cells import SUMMARY
from bayesreg.files.coincidence import adds_up, chance_by_block, chance_together, is_sum
from bayesreg.files.statistics import MEAN, MOST_ROWS, block_means, statistics_at_foot

TOTAL = re.compile(r"\b((sub-?)?tota(l|ls|is)|somas?|sum)\b", re.IGNORECASE)
# The chances under which rows are sums.
UNMARKED, AT_END, SET_APART, LABELLED = 1e-5, 1e-4, 1e-3, 1e-2
DOUBTFUL = 0.01
MOST_TRIES = 20
LONGEST_BLOCK = 2_000


@dataclass(frozen=True)
class Rows:
    """A table's numbers, with NaN for an empty cell, and its columns of text."""

    values: Array
    labels: list[pd.Categorical]

    def __len__(self) -> int:
        return len(self.values)

    @cached_property
    def numbers(self) -> Array:
        return np.nan_to_num(self.values)

    def called(self, has_word: Callable[[str], object]) -> Array:
        """Which rows have a label with such a word."""
        found = np.zeros(len(self), bool)
        for column in self.labels:
            found |= column.isin(list(filter(has_word, column.categories.tolist())))
        return found

    def take(self, kept: Array) -> Self:
        return type(self)(self.values[kept], [column[kept] for column in self.labels])

    def mask(self, rows: Array | list[int]) -> Array:
        marked = np.zeros(len(self), bool)
        marked[rows] = True
        return marked


def find_summaries(table: Rows) -> Array:
    """Which rows are sums, means or other statistics of the rest."""
    sums, named_mean = _find_sums(table), table.called(MEAN.match)
    at_foot = statistics_at_foot(table.values, named_mean, sums)
    return sums | at_foot | block_means(table.values, named_mean)


def _find_sums(table: Rows) -> Array:
    """Once subtotals are gone, the totals over them show in their turn."""
    kept, rest = np.arange(len(table)), table
    for _ in range(MOST_TRIES):
        found = next((marked for search in SEARCHES for marked in search(rest)), None)
        if found is None:
            break
        kept, rest = kept[~found], rest.take(~found)
    return ~table.mask(kept)


def doubtful_total(table: Rows) -> Array:
    """The first or the last row, if it adds up, but could also do so by chance."""
    for marked in (table.mask([-1]), table.mask([0])):
        limit = DOUBTFUL if _all_add_up(table, marked) else SET_APART
        if len(table) > 4 and chance_together(table.numbers, marked) < limit:
            return marked
        if _is_exact_total(table.numbers[marked][0], table.numbers[~marked]):
            return marked
    return table.mask([])


def _is_exact_total(row: Array, rest: Array) -> bool:
    """Whether it is the very sum of five rows or more, and unlike any of them in two columns."""
    is_exact = np.allclose(row, rest.sum(axis=0), rtol=1e-9, atol=0)
    return bool(is_exact and rest.any(axis=1).sum() > 4 and (row != rest).all(axis=0).sum() > 1)


def _under_a_label(table: Rows) -> Iterator[Array]:
    """The rows with a word such as Total."""
    marked = table.called(TOTAL.search)
    if not marked.any() or marked.all():
        return
    # A level recurs. Norte Total and Sul Total are none, so it is enough that they add up.
    are_unique = any(_has_own_totals(column[marked]) for column in table.labels)
    is_whole = any(_all_add_up(table, marked, times) for times in (1, 2))
    if (are_unique and is_whole) or _are_sums(table, marked, LABELLED):
        yield marked


def _has_own_totals(labels: pd.Categorical) -> bool:
    return len(set(filter(TOTAL.search, labels))) == len(labels) > 1


def _with_a_gap(table: Rows) -> Iterator[Array]:
    """The rows that leave one column empty, if every other column adds up."""
    gaps = [*np.isnan(table.values).T, *(column == "" for column in table.labels)]
    for marked in filter(np.any, gaps):
        is_whole = any(_all_add_up(table, marked, times) for times in (1, 2, 3))
        if is_whole and _are_sums(table, marked, LABELLED):
            yield marked


def _in_blocks(table: Rows) -> Iterator[Array]:
    """Rows that each close, or each open, a block that adds up to them."""
    for order in _orders(table):
        numbers = table.numbers[order]
        tries = (_block_ends(numbers, columns) for columns in _summed_columns(numbers))
        ends = max(tries, key=len, default=[])
        if len(ends) < 2:
            continue
        covered = table.take(order[: ends[-1] + 1])
        marked = covered.mask(ends)
        if len(covered) < len(table) - 1:  # a running sum meets some row sooner or later
            limit = UNMARKED**2
        elif numbers.shape[1] > 1 and _all_add_up(covered, marked):
            limit = SET_APART
        else:
            limit = UNMARKED
        if _are_sums(covered, marked, limit):
            yield table.mask(order[ends])


def _summed_columns(numbers: Array) -> Iterator[Array]:
    """The columns in which the first block adds up, and those less one that may do so by chance."""
    block = numbers[:LONGEST_BLOCK]
    if len(block) < 2:
        return
    matches = is_sum(block[1:], block[:-1].cumsum(axis=0))
    matches[0] &= matches[0].all()  # a block of one row is repeated whole
    columns = np.flatnonzero(matches[matches.sum(axis=1).argmax()])
    if len(columns):
        yield columns
    if len(columns) > 2:
        yield from (columns[columns != each] for each in columns)


def _block_ends(numbers: Array, columns: Array) -> list[int]:
    """From the top, the rows that equal the sum since the last such row, in these columns."""
    ends: list[int] = []
    start = 0
    while len(block := numbers[start : start + LONGEST_BLOCK]) > 1:
        closes = adds_up(block[1:, columns], block[:-1, columns].cumsum(axis=0)).all(axis=1)
        closes[0] &= (block[0] == block[1]).all()
        if not closes.any():
            break
        ends.append(start + 1 + int(closes.argmax()))
        start = ends[-1] + 1
    return ends


def _of_one_level(table: Rows) -> Iterator[Array]:
    """One row, or the rows of one level such as Brasil, that add up to the rest."""
    numbers = table.numbers
    for groups in [np.arange(len(table)), *(column.codes for column in table.labels)]:
        totals = np.column_stack([np.bincount(groups, column) for column in numbers.T])
        matches = is_sum(totals, numbers.sum(axis=0) - totals).sum(axis=1)
        for group in np.flatnonzero(matches)[:MOST_TRIES]:
            marked = groups == group
            is_at_end = marked.sum() == 1 and (marked[0] or marked[-1])
            is_clear = matches[group] > 1 and _all_add_up(table, marked)
            limit_at_end = SET_APART if is_clear else AT_END
            if _are_sums(table, marked, limit_at_end if is_at_end else UNMARKED):
                yield marked


def _at_one_end(table: Rows) -> Iterator[Array]:
    """The first or the last rows, if they add up to the rest, as regions do above their states."""
    for order in _orders(table):
        numbers = table.numbers[order]
        totals = numbers[: len(order) // 3].cumsum(axis=0)
        matches = is_sum(totals, numbers.sum(axis=0) - totals).sum(axis=1)
        if matches.any():
            marked = np.arange(len(order)) <= matches.argmax()
            if chance_together(numbers, marked) < UNMARKED / MOST_TRIES:
                yield table.mask(order[marked])


def _above_a_foot(table: Rows) -> Iterator[Array]:
    """A row that adds up to all those above it, with a few rows of working below."""
    numbers = table.numbers
    running = numbers.cumsum(axis=0)
    for row in range(max(len(table) - MOST_ROWS, 3), len(table) - 1):
        if is_sum(numbers[row], running[row - 1]).sum() > 1:
            marked = table.mask([row])
            if chance_together(numbers[: row + 1], marked[: row + 1]) < UNMARKED:
                yield marked


def _lone_summary(table: Rows) -> Iterator[Array]:
    """A first or last row called Total or Média, if it is like one without being exactly so."""
    if len(table) < 4:
        return
    for column, end in product(table.labels, (0, -1)):
        marked = column == column[end]
        filled = ~np.isnan(table.values[end])
        if marked.sum() > 1 or not SUMMARY.fullmatch(column[end]) or not filled.any():
            continue
        row, rest = table.numbers[end, filled], table.numbers[~marked][:, filled]
        is_total = bool(TOTAL.search(column[end]))
        is_list = len(set(column)) == len(table) > 5
        if is_total and _is_like_total(row, rest):
            yield marked
        # Under a list of names, a total of rates is their weighted mean.
        if (is_list or not is_total) and _is_central(row, rest, sds=0.5 if is_list else 0.01):
            yield marked


def _is_like_total(row: Array, rest: Array) -> bool:
    """Whether it is about the sum or more, as a longer table's is, in half of the columns."""
    is_amount = (rest.min(axis=0) >= 0) & (rest.max(axis=0) > 0)
    is_large = (row > 2 * rest.max(axis=0)) & (row > 0.9 * rest.sum(axis=0))
    return bool(np.mean(is_amount & is_large) >= 0.5)


def _is_central(row: Array, rest: Array, sds: float) -> bool:
    return bool((np.abs(row - rest.mean(axis=0)) < sds * rest.std(axis=0)).all())


# A lone total is sought first, or a row of data that shares its word or its gap would go with it.
SEARCHES = (
    *(_of_one_level, _under_a_label, _in_blocks, _with_a_gap),
    *(_at_one_end, _above_a_foot, _lone_summary),
)


def _orders(table: Rows) -> list[Array]:
    """The rows from either end, with and without the first, which may be a grand total."""
    places = np.arange(len(table))
    return [places, places[1:], places[::-1], places[::-1][1:]]


def _all_add_up(table: Rows, marked: Array, times: int = 1) -> bool:
    """Whether the marked rows add up to the rest in every column that they fill."""
    filled = ~np.isnan(table.values[marked]).all(axis=0)
    total, rest = (table.numbers[rows].sum(axis=0) for rows in (marked, ~marked))
    return bool(adds_up(total, times * rest)[filled].all())


def _are_sums(table: Rows, marked: Array, limit: float) -> bool:
    """Whether the marked rows add up to their blocks, or to the rest in up to three tiers."""
    if not 0 < marked.mean() <= 0.5:
        return False
    numbers = table.numbers
    by_block = min(chance_by_block(numbers[::way], marked[::way]) for way in (1, -1))
    together = min(chance_together(numbers, marked, times) for times in (1, 2, 3))
    # Rows that lie anywhere have many more ways to add up. Two halves do so in any balanced design.
    is_few = bool(marked.mean() < 0.45)
    return by_block < limit or (is_few and together < min(limit, AT_END))
