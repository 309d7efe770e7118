"""Coordinates in which, given σ², the coefficients are independent.

With β = base + basis·u, the weighted sum of squares is rss + Σ (z_j − d_j·u_j)², and each u_j has
a flat or a standard Normal prior. docs/maths.md derives this.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import lapack

from bayesreg.arrays import Array, blocks
from bayesreg.data.reduction import System, dependent_columns, triangle
from bayesreg.errors import BayesregError, listing
from bayesreg.priors.resolved import ResolvedPrior


@dataclass(frozen=True)
class Rotation:
    system: System
    prior: ResolvedPrior
    base: Array
    basis: Array
    d: Array
    z: Array
    flats: int  # the first so many of u are flat, and the rest Normal
    log_flat_volume: float
    seen: Array | None  # u as a function of the prior's ξ, if the data leaves directions unseen

    @classmethod
    def of(cls, system: System, prior: ResolvedPrior) -> "Rotation":
        flats, p = int(prior.flat.sum()), len(prior.names)
        normal, target = prior.pull(system.R), system.r - system.R @ prior.mean
        base, flat_basis, coupling = prior.mean, np.zeros((p, 0)), np.zeros((0, normal.shape[1]))
        log_volume = 0.0
        if flats:
            # Solve for the flat coefficients first; the rest see only what those leave over.
            flat = prior.on_gamma(system.R)[:, prior.flat]
            _require_identified(system, prior, flat)
            R = triangle(np.column_stack([flat, normal, target]))
            head = System(R[:flats, :flats], R[:flats, -1], 0.0, system.n, 0.0)
            solved = np.zeros((1 + flats, p))
            solved[:, prior.flat] = np.vstack([head.coefficients, head.inverse.T])
            solved = prior.to_beta(solved)
            base, flat_basis, coupling = base + solved[0], solved[1:].T, R[:flats, flats:-1]
            normal, target = R[flats:, flats:-1], R[flats:, -1]
            log_volume = -float(np.log(np.abs(np.diag(head.R))).sum())
        U, d, directions = _svd(normal)
        normal_basis = prior.push(directions).T - flat_basis @ (coupling @ directions.T)
        return cls(
            system,
            prior,
            base,
            basis=np.hstack([flat_basis, normal_basis]),
            d=np.concatenate([np.ones(flats), d]),
            z=np.concatenate([np.zeros(flats), U.T @ target]),
            flats=flats,
            log_flat_volume=log_volume,
            seen=None if system.full_rank else np.vstack([coupling, directions]),
        )

    @cached_property
    def is_normal(self) -> Array:
        return (np.arange(len(self.d)) >= self.flats) * 1.0

    def ridge(self, sigma2: Array) -> Array:
        """σ² times the prior precision of u: a row for each σ²."""
        return np.multiply.outer(
            np.ones_like(sigma2) if self.prior.scaled else sigma2, self.is_normal
        )

    def conditional(self, sigma2: Array) -> tuple[Array, Array]:
        """The mean and variance of u given the data: a row for each σ²."""
        total = self.d**2 + self.ridge(sigma2)
        return self.d * self.z / total, sigma2[..., None] / total

    def log_likelihood(self, t: Array) -> Array:
        """log p(y | σ² = eᵗ), with the coefficients integrated out."""
        sigma2, system = np.exp(t), self.system
        d2, z2 = self.d[self.flats :] ** 2, self.z[self.flats :] ** 2
        ridge = np.ones(1) if self.prior.scaled else sigma2[..., None]
        with np.errstate(over="ignore"):
            squares = system.rss + (z2 / (1 + d2 / ridge)).sum(axis=-1)
            spread = np.log1p(d2 / ridge).sum(axis=-1)
            deviance = (system.n - self.flats) * (np.log(2 * np.pi) + t) + squares / sigma2 + spread
        return (system.log_weight - deviance) / 2 + self.log_flat_volume

    def unseen_variance(self, rows: Array, loadings: Array) -> Array:
        """The prior variance of `rows`·β that no data reduces, given `loadings` = rows·basis."""
        if self.seen is None:
            return np.zeros(len(rows))
        return ((self.prior.pull(rows) - loadings @ self.seen) ** 2).sum(axis=1)

    def prior_scale(self, sigma2: Array) -> Array:
        """The variance of ξ at each σ²."""
        return sigma2 if self.prior.scaled else np.ones_like(sigma2)

    def coefficients(self, u: Array, sigma2: Array, rng: np.random.Generator) -> Array:
        """β for each row of u. Directions that the data does not see are drawn from the prior."""
        beta = u @ self.basis.T
        beta += self.base
        if self.seen is not None:
            for part in blocks(*beta.shape, at_least=256):
                xi = rng.standard_normal((len(beta[part]), self.seen.shape[1]))
                xi *= np.sqrt(self.prior_scale(sigma2[part]))[:, None]
                beta[part] += self.prior.push(xi) - (xi @ self.seen.T) @ self.basis.T
        return beta


def _svd(matrix: Array) -> tuple[Array, Array, Array]:
    """With the choices that an SVD leaves open made one way, so that a seed's draws repeat."""
    (k, q), diagonal = matrix.shape, matrix.diagonal()
    if not k or (k == q and np.abs(matrix - np.diag(diagonal)).max() < 1e-12 * diagonal.min()):
        return np.eye(k), diagonal, np.eye(k, q)  # as under the default prior and the g-prior
    U, d, Vt = np.linalg.svd(matrix, full_matrices=False)
    if d[-1] < 1e-4 * d[0] and q < 2 * k + 200:  # and not too wide to pad to a square
        # A vague prior on badly scaled columns grades the matrix, and then only the slower Jacobi
        # method keeps the small singular values, and the small entries of their vectors.
        d, U, V, scale, _, _ = lapack.dgejsv(np.pad(matrix, [(0, q - k), (0, 0)]), joba=2, jobr=0)
        U, d, Vt = U[:k, :k], d[:k] * scale[0] / scale[1], V.T[:k]
    signs = np.copysign(1, Vt[np.arange(k), np.abs(Vt).argmax(axis=1)])
    return U * signs, d, Vt * signs[:, None]


def _require_identified(system: System, prior: ResolvedPrior, flat: Array) -> None:
    if not system.full_rank and (dependent := dependent_columns(flat, system.n)):
        names = listing(np.array(prior.names)[prior.flat][dependent])
        cause = (
            f"{system.n} rows cannot determine {flat.shape[1]} coefficients"
            if system.n < flat.shape[1]
            else "their columns are collinear, or constant"
        )
        raise BayesregError(
            f"Under a flat prior there is no posterior for {names}: {cause}. Drop a column, or use "
            "a proper prior such as the default."
        )
