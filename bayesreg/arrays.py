"""Array types, and the blocking that keeps memory flat as rows grow."""

from collections.abc import Iterator
from typing import Any

from numpy.typing import NDArray

# NumPy types much of its arithmetic as Any. The union lets a function return that as an Array,
# while its use as an array is still checked.
type Array = NDArray[Any] | Any

_CELLS_PER_BLOCK = 2**17  # a megabyte of floats, which stays in the processor's cache


def blocks(rows: int, width: int, *, at_least: int = 1) -> Iterator[slice]:
    """Cut `rows` rows of `width` numbers each into slices of a comfortable size."""
    step = max(_CELLS_PER_BLOCK // max(width, 1), at_least, 1)
    return (slice(start, min(start + step, rows)) for start in range(0, rows, step))
