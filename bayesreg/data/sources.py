"""Where rows come from: memory, a file read in batches, or a Dask frame's partitions."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import batched
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from bayesreg.data.columns import Columns, concatenate, select
from bayesreg.data.provenance import reading_of
from bayesreg.data.tables import computed
from bayesreg.data.witness import Witness, checksum
from bayesreg.errors import BayesregError
from bayesreg.progress import tracked

if TYPE_CHECKING:
    from bayesreg.files import Record


class Source:
    """The complete rows of some columns, one table at a time."""

    def tables(self) -> Iterator[Columns]:
        raise NotImplementedError

    def first(self) -> Columns:
        """The first table that has rows."""
        dropped = 0
        for table in self.tables():
            if len(table):
                return table
            dropped += len(table.dropped)
        if dropped:
            raise BayesregError("No rows are left: each lacks a value in a column the model uses.")
        raise BayesregError("The data has no rows.")

    def whole(self, purpose: str, advice: str = "") -> Columns:
        raise BayesregError(
            f"{purpose} needs all the rows in memory, and this model streams them. "
            + (advice or "Load the data, or a sample of it, into a DataFrame.")
        )

    def fold[T](self, summarise: Callable[[Columns], T], merge: Callable[[T, T], T]) -> T:
        """Summarise each table, and merge the summaries in order."""
        return reduce(merge, map(summarise, self.tables()))

    def followed_by(self, more: Columns) -> "Source":
        return _Extended(self, more)


@dataclass(frozen=True)
class InMemory(Source):
    columns: Columns

    def tables(self) -> Iterator[Columns]:
        yield self.columns

    def whole(self, purpose: str, advice: str = "") -> Columns:
        return self.columns

    def followed_by(self, more: Columns) -> Source:
        return InMemory(concatenate(self.columns, more))


@dataclass(frozen=True)
class Selection:
    """Which columns to take from each batch, and which of them are declared categories or dates."""

    names: Sequence[str]
    labels: frozenset[str]
    dates: Mapping[str, bool | None]

    def __call__(self, frame: pd.DataFrame) -> Columns:
        return select(frame, self.names, self.labels, dates=self.dates).complete()


class Streamed(Source):
    """A file too large to hold, read afresh for each pass."""

    def __init__(self, path: Path, options: dict[str, Any], selection: Selection) -> None:
        self.path, self.selection, self.options = path.resolve(), selection, options
        self.version = self._version()
        self.witness = Witness(self.path.name)
        self.reading: Record | None = None  # what reading decided, once it has reached the end

    def tables(self) -> Iterator[Columns]:
        if self._version() != self.version:
            raise self.witness.changed()
        return self.witness.watching(self._read())

    def _read(self) -> Iterator[Columns]:
        from bayesreg.files import read_batches

        start, batch = 0, None
        batches = read_batches(self.path, list(self.selection.names), **self.options)
        for batch in tracked(batches, f"Reading {self.path.name}"):
            if isinstance(batch.index, pd.RangeIndex):  # not lines, so each batch counts from 0
                batch.index += start
            yield self.selection(batch)
            start += len(batch)
        self.reading = reading_of(batch)

    def _version(self) -> tuple[int, int] | None:
        status = self.path.stat() if self.path.exists() else None
        return (status.st_size, status.st_mtime_ns) if status else None


class Partitioned(Source):
    """A Dask frame: partitions are summarised, and the summaries merged, on its workers."""

    def __init__(self, frame: Any, selection: Selection) -> None:
        self.frame, self.selection = frame, selection
        self.witness = Witness("The data behind the Dask frame")

    def tables(self) -> Iterator[Columns]:
        return self.witness.watching(self._read())

    def fold[T](self, summarise: Callable[[Columns], T], merge: Callable[[T, T], T]) -> T:
        from dask import delayed

        selection = self.selection

        def summarised(partition: pd.DataFrame) -> tuple[T, list[int]]:
            table = selection(partition)
            return summarise(table), [checksum(table)]

        def merged(a: tuple[T, list[int]], b: tuple[T, list[int]]) -> tuple[T, list[int]]:
            return merge(a[0], b[0]), a[1] + b[1]

        task = delayed(summarised)
        pending = [task(partition) for partition in self._partitions()]
        while len(pending) > 1:
            pending = [delayed(reduce)(merged, list(group)) for group in batched(pending, 8)]
        summary: T
        summary, checksums = computed(pending[0])
        self.witness.saw(checksums)
        return summary

    def _read(self) -> Iterator[Columns]:
        for partition in self._partitions():
            yield self.selection(computed(partition))

    def _partitions(self) -> Any:
        return self.frame[list(self.selection.names)].to_delayed()


@dataclass(frozen=True)
class _Extended(Source):
    source: Source
    more: Columns

    def tables(self) -> Iterator[Columns]:
        yield from self.source.tables()
        yield self.more
