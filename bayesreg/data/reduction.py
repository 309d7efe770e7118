"""All that a Normal regression needs of its rows: the triangular factor R of [1 X y].

R'R = [1 X y]'W[1 X y], but that product is never formed, since it would square the condition
number. Two factors merge into the factor of all their rows, which is what streaming, Dask and
`update` rest on.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import lapack

from bayesreg.arrays import Array


def triangle(rows: Array) -> Array:
    """The R of a QR factorisation, made unique by a positive diagonal. Overwrites `rows`."""
    (n, p), size = rows.shape, min(rows.shape)
    if not size:
        return np.zeros((0, p))
    # Narrow rows go in strips too small for BLAS to thread: NumPy's threads and SciPy's would
    # fight for the cores, and take three times as long.
    strip, panel = (2**15 // p, 4) if p <= 128 else (n, 32)
    R = lapack.dgeqrt(min(size, panel), rows[:strip], overwrite_a=True)[0][:size]
    for start in range(strip, n, strip):
        R = lapack.dtpqrt(0, min(size, panel), R, rows[start : start + strip])[0]
    R = np.copysign(1, R.diagonal())[:, None] * R
    return np.where(np.arange(size)[:, None] > np.arange(p), 0, R)


@dataclass(frozen=True)
class Reduction:
    """The factor of √w·[1, X − c, y − c]. The shift c, near the means, saves digits."""

    shifted: Array
    shift: Array
    n: int
    log_weight: float  # Σ log w

    @classmethod
    def of(cls, rows: Array, weights: Array | None) -> "Reduction":
        """Reduce `rows` = [1 X y], overwriting them."""
        shift = rows[:64].mean(axis=0) if len(rows) else np.zeros(rows.shape[1])
        shift[0] = 0
        rows -= shift
        if weights is None:
            return cls(triangle(rows), shift, len(rows), 0.0)
        rows *= np.sqrt(weights)[:, None]
        return cls(triangle(rows), shift, len(rows), float(np.log(weights).sum()))

    def __or__(self, other: "Reduction") -> "Reduction":
        if not self.n:
            return other
        stacked = np.vstack([self.shifted, other._shifted_by(self.shift)])
        total = self.log_weight + other.log_weight
        return Reduction(triangle(stacked), self.shift, self.n + other.n, total)

    @cached_property
    def factor(self) -> Array:
        """The factor of √w·[1 X y]. Below its first row lies that of the centred columns."""
        return self._shifted_by(0.0)

    def system(self, intercept: bool, keep: Sequence[int] | None = None) -> "System":
        """The least squares problem of the design, or of the design's columns `keep`."""
        if intercept and keep is None:
            return System.of(self.factor, self.n, self.log_weight)
        design = np.arange(not intercept, self.factor.shape[1] - 1)
        columns = [*(design if keep is None else design[list(keep)]), -1]
        return System.of(triangle(self.factor[:, columns]), self.n, self.log_weight)

    def _shifted_by(self, shift: Array | float) -> Array:
        moved = self.shifted.copy()
        moved[:1] += moved[:1, :1] * (self.shift - shift)
        return moved


@dataclass(frozen=True)
class System:
    """Σ w(y − Xβ)² = ‖r − Rβ‖² + rss, where R has one row for each independent column of X.

    With full rank, R is square and upper triangular. `rss` is exactly 0 for a perfect fit.
    """

    R: Array
    r: Array
    rss: float
    n: int
    log_weight: float

    @classmethod
    def of(cls, factor: Array, n: int, log_weight: float) -> "System":
        """From the triangular factor of [X y]."""
        p = factor.shape[1] - 1
        R, r, residual = factor[:p, :p], factor[:p, p], float(np.linalg.norm(factor[p:, p]))
        rounding, lengths = rounding_error(n), column_lengths(R)
        if not p:
            fitted = 0.0
        elif len(R) == p and lapack.dtrcon(R / lengths)[0] > rounding * p:
            fitted = np.abs(lapack.dtrtrs(R, r)[0]) @ lengths
        else:
            U, d, _ = np.linalg.svd(R / lengths, full_matrices=False)
            rank = int((d > rounding * d[0]).sum())
            fitted = np.abs(U[:, :rank].T @ r / d[:rank]).sum()
            if rank < p:
                residual = float(np.hypot(residual, np.linalg.norm(U[:, rank:].T @ r)))
                R, r = U[:, :rank].T @ R, U[:, :rank].T @ r
        perfect = residual <= rounding * (np.linalg.norm(r) + fitted)
        return cls(R, r, 0.0 if perfect else residual**2, n, log_weight)

    @property
    def rank(self) -> int:
        return len(self.R)

    @property
    def full_rank(self) -> bool:
        return self.rank == int(self.R.shape[1])

    @property
    def residual_df(self) -> int:
        return self.n - self.rank

    @cached_property
    def coefficients(self) -> Array:
        """The least squares estimates. Needs full rank."""
        return lapack.dtrtrs(self.R, self.r)[0]

    @cached_property
    def inverse(self) -> Array:
        """R⁻¹, a square root of (X'WX)⁻¹. Needs full rank."""
        return lapack.dtrtri(self.R)[0]


def rounding_error(n: int) -> float:
    """The relative size below which a remainder, after reducing n rows, is only rounding."""
    return float(np.finfo(float).eps * max(32, n**0.5))


def column_lengths(R: Array) -> Array:
    lengths = np.sqrt(np.einsum("ij,ij->j", R, R))
    return np.where(lengths > 0, lengths, 1.0)


def dependent_columns(R: Array, n: int) -> list[int]:
    """The columns that are linear combinations of other columns."""
    if not len(R):
        return list(range(R.shape[1]))
    _, d, directions = np.linalg.svd(R / column_lengths(R), full_matrices=False)
    seen = directions[d > rounding_error(n) * d[0]]
    return [int(j) for j in np.flatnonzero((seen**2).sum(axis=0) < 1 - 1e-13)]
