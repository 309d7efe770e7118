"""Running compiled chains so that Ctrl-C stops them.

Python cannot interrupt compiled code, so a chain runs in short pieces.
"""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np

from bayesreg.arrays import Array
from bayesreg.engines import interrupts
from bayesreg.engines.compiling import compile_now, compiled

_CORES = os.cpu_count()
_OPERATIONS_AT_ONCE = 100_000_000  # about a tenth of a second


class Schedule(NamedTuple):
    draws: int
    burn_in: int
    thin: int


class Piece(NamedTuple):
    """The sweeps from `first` up to `stop`. Those of the burn-in have numbers below 0."""

    first: int
    stop: int
    thin: int
    kept: Array  # the whole chain's draws, one to a row


@compiled
def keep(piece: Piece, sweep: int, point: Array) -> None:
    """Record the point. Of each `thin` sweeps, the last one's stays."""
    if sweep >= 0:
        for j in range(len(point)):
            piece.kept[sweep // piece.thin, j] = point[j]


def run_chains(
    chain: Callable[..., Array],
    starts: Sequence[tuple[np.random.Generator, Array]],
    given: tuple[Any, ...],
    schedule: Schedule,
    operations: int,
) -> Array:
    """Run chains side by side. Where the pieces are cut makes no difference to the draws.

    Parameters
    ----------
    chain
        `chain(rng, piece, point, *given)` makes the piece's sweeps, and returns its last point.
    starts
        Each chain's own generator, and its first point.
    operations
        Roughly how much arithmetic one sweep takes.

    Returns
    -------
    The points that were kept, as (chain, draw, parameter).
    """
    rngs, points = zip(*starts, strict=True)
    kept = np.empty((len(starts), schedule.draws, len(points[0])))
    end, length = schedule.draws * schedule.thin, max(_OPERATIONS_AT_ONCE // operations, 1)

    def advance(rng: np.random.Generator, piece: Piece, point: Array) -> Array:
        with interrupts.deferred():
            return chain(rng, piece, point, *given)

    # Compiling takes seconds, so it comes first, where Ctrl-C is not deferred.
    compile_now(chain, (rngs[0], Piece(0, 0, 1, kept[0]), points[0], *given))
    with ThreadPoolExecutor(_CORES) as pool:
        apply: Callable[..., Iterator[Array]] = pool.map if len(starts) > 1 else map
        for first in range(-schedule.burn_in, end, length):
            pieces = [Piece(first, min(first + length, end), schedule.thin, each) for each in kept]
            points = tuple(apply(advance, rngs, pieces, points))
    return kept
