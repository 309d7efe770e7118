"""Noticing that data which is read once for each pass has changed between two of them."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from bayesreg.data.columns import Columns
from bayesreg.errors import BayesregError

_MIXER = np.uint64(0x9E3779B97F4A7C15)  # odd, so that multiplying by it loses no bit


class Witness:
    """Keeps each batch's checksum from the first whole pass, and holds later passes to them."""

    def __init__(self, subject: str) -> None:
        self.subject = subject
        self.checksums: list[int] | None = None

    def watching(self, tables: Iterator[Columns]) -> Iterator[Columns]:
        """The same tables, each checked before it is used."""
        found: list[int] = []
        while (table := self._next(tables)) is not None:
            position = len(found)
            found.append(checksum(table))
            if self.checksums and self.checksums[position : position + 1] != found[position:]:
                raise self.changed()
            yield table
        self.saw(found)

    def saw(self, checksums: list[int]) -> None:
        """Take note of a whole pass."""
        if self.checksums not in (None, checksums):
            raise self.changed()
        self.checksums = checksums

    def changed(self) -> BayesregError:
        return BayesregError(
            f"{self.subject} has changed since the model was made from it. Make the model again."
        )

    def _next(self, tables: Iterator[Columns]) -> Columns | None:
        try:
            return next(tables, None)
        except (OSError, ValueError, LookupError, TypeError) as error:
            if self.checksums is None:
                raise
            raise BayesregError(
                f"{self.subject} has changed since the model was made from it, or is out of "
                f"reach: {error}"
            ) from error


def checksum(table: Columns) -> int:
    """A sum of the rows' hashes. Their order is left out, since Dask's shuffles do not keep it."""
    hashes = np.ones(len(table), dtype=np.uint64)
    for values in table.values.values():
        if isinstance(values, pd.Categorical):
            hashes ^= pd.util.hash_array(values.categories.to_numpy(), categorize=False)[
                values.codes
            ]
        else:
            hashes ^= values.view(np.uint64)
        hashes *= _MIXER
        hashes ^= hashes >> np.uint64(32)
    return int(hashes.sum())
