"""Rows in coordinates where the design is orthonormal, so that no scaling of it costs digits."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import solve_triangular

from bayesreg.arrays import Array
from bayesreg.data.design import Design
from bayesreg.data.rows import Rows


@dataclass(frozen=True)
class Basis:
    """Q = (X − x₀)R⁻¹, which has Q'WQ = I. The fitted values are y₀ + Q·effects."""

    R: Array
    effects: Array
    x0: Array
    y0: float

    @classmethod
    def of(cls, design: Design) -> "Basis":
        """Needs full rank. Only a model with an intercept can move its origin to the data."""
        p, shifted, shift = len(design.names), design.reduction.shifted, design.reduction.shift
        if design.formula.intercept:
            return cls(shifted[:p, :p], shifted[:p, p], shift[:p], shift[p])
        return cls(design.system.R, design.system.r, np.zeros(p), 0.0)

    def coordinates(self, X: Array) -> Array:
        return solve_triangular(self.R, (X - self.x0).T, trans="T", check_finite=False).T

    def orthonormal(self, rows: Rows) -> Array:
        """√w·Q."""
        return self.coordinates(rows.X) * np.sqrt(rows.weights)[:, None]

    def line(self, rows: Rows) -> tuple[Array, Array]:
        """Each row's fitted value, and that value's variance in units of σ²."""
        Q = self.coordinates(rows.X)
        return self.y0 + Q @ self.effects + rows.offset, np.einsum("ij,ij->i", Q, Q)

    def residuals(self, rows: Rows) -> Array:
        return (rows.target - self.y0) - self.coordinates(rows.X) @ self.effects
