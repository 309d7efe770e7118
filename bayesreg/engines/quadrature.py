"""A density on the line, known up to a constant, integrated on adaptive Gauss–Legendre panels.

The density of log σ² may be a spike, have a heavy tail, or have two modes with a deep valley
between them. But its logarithm is smooth on a scale of 1, so a coarse scan sees every mode, and
only panels that might hold mass are split.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.polynomial import legendre

from bayesreg.arrays import Array

PANEL_WIDTH = 3.0
_ORDER = 16
_TOLERANCE = 1e-9  # on the interpolant's last terms; the integral's own error is far smaller
_POINTS, _WEIGHTS = legendre.leggauss(_ORDER)
_TO_SERIES = np.linalg.inv(legendre.legvander(_POINTS, _ORDER - 1)).T
_STEPS = np.linspace(0, 1, 257)[1:]
# A panel's values, times this, give its integral up to each of _STEPS.
_TO_CUMULATIVE = legendre.legval(2 * _STEPS - 1, legendre.legint(_TO_SERIES.T, lbnd=-1)) / 2
_POINTS, _WEIGHTS = (_POINTS + 1) / 2, _WEIGHTS / 2


@dataclass(frozen=True)
class Quadrature:
    log_density: Callable[[Array], Array]
    edges: Array
    logs: Array  # the log density at each panel's nodes

    @classmethod
    def of(cls, log_density: Callable[[Array], Array], edges: Array) -> "Quadrature":
        """Split the panels until the density is resolved, and it times eᵗ and e²ᵗ too."""
        logs = log_density(_nodes(edges[:-1], edges[1:]))
        for _ in range(24):
            tilted = logs + np.multiply.outer([0, 1, 2], _nodes(edges[:-1], edges[1:]))
            rough = unresolved(tilted).any(axis=0) & (np.diff(edges) > 1e-11)
            if not rough.any():
                break
            inner = edges[:-1][rough] + np.multiply.outer([0.25, 0.5, 0.75], np.diff(edges)[rough])
            edges = np.sort(np.concatenate([edges, inner.ravel()]))
            pieces = np.where(rough, 4, 1)
            logs, new = logs.repeat(pieces, axis=0), rough.repeat(pieces)
            logs[new] = log_density(_nodes(edges[:-1][new], edges[1:][new]))
        return cls(log_density, edges, logs)

    @cached_property
    def nodes(self) -> Array:
        return _nodes(self.edges[:-1], self.edges[1:]).ravel()

    @cached_property
    def log_spacing(self) -> Array:
        """The log of the length that each node stands for."""
        return np.log(np.outer(np.diff(self.edges), _WEIGHTS)).ravel()

    @cached_property
    def log_total(self) -> float:
        return float(log_sum_exp(self.logs.ravel() + self.log_spacing))

    @cached_property
    def log_weights(self) -> Array:
        return self.logs.ravel() + self.log_spacing - self.log_total

    @cached_property
    def weights(self) -> Array:
        return np.exp(self.log_weights)

    def pdf(self, t: Array) -> Array:
        inside = np.clip(t, self.edges[0], self.edges[-1])
        logs = np.minimum(self.log_density(inside), self.logs.max() + 1)  # rounding, in a spike
        return np.where(inside == t, np.exp(logs - self.log_total), 0)

    def cdf(self, t: Array) -> Array:
        t = np.clip(t, self.edges[0], self.edges[-1])
        panel = np.searchsorted(self.edges[1:-1], t)
        start = self.edges[panel]
        return self._before[panel] + self.pdf(_nodes(start, t)) @ _WEIGHTS * (t - start)

    def quantile(self, probability: Array) -> Array:
        t = np.asarray(self.interpolated_quantile(probability))
        for _ in range(2):  # Newton's method, held near the start in case this is a valley
            step = (self.cdf(t) - probability) / np.maximum(self.pdf(t), 1e-300)
            t = t - np.clip(step, -1e-3, 1e-3)
        return t

    def interpolated_quantile(self, probability: Array) -> Array:
        """Quick, and within about 1e-5 in probability: enough for any number of draws that fits."""
        return np.interp(probability, *self._table)

    def modes(self) -> tuple[Array, Array]:
        """Where the density peaks, and the probability that lies around each peak."""
        logs = self.logs.ravel()
        valleys = np.flatnonzero((logs[1:-1] < logs[:-2] - 1e-7) & (logs[1:-1] <= logs[2:])) + 1
        basins = np.split(np.arange(len(logs)), valleys)
        peaks = np.array([self.nodes[each[logs[each].argmax()]] for each in basins])
        return peaks, np.array([self.weights[each].sum() for each in basins])

    def gauss_rule(self, size: int) -> tuple[Array, Array]:
        """The few nodes and weights that match this density's first 2·size − 1 moments."""
        centre = self.weights @ self.nodes
        powers = np.sqrt(self.weights)[:, None] * np.vander(
            self.nodes - centre, size, increasing=True
        )
        orthonormal = np.linalg.qr(powers)[0]
        nodes, vectors = np.linalg.eigh(orthonormal.T * (self.nodes - centre) @ orthonormal)
        return nodes + centre, vectors[0] ** 2

    @cached_property
    def _before(self) -> Array:
        """The probability to the left of each edge."""
        return np.concatenate([[0], self.weights.reshape(self.logs.shape).sum(axis=1).cumsum()])

    @cached_property
    def _table(self) -> tuple[Array, Array]:
        live = np.diff(self._before) > 1e-14
        start, width = self.edges[:-1][live, None], np.diff(self.edges)[live, None]
        within = np.exp(self.logs[live] - self.log_total) @ _TO_CUMULATIVE * width
        mass = self._before[:-1][live, None] + np.hstack([0 * start, within])
        return np.maximum.accumulate(mass.ravel()), (start + width * np.r_[0, _STEPS]).ravel()


def unresolved(logs: Array, tolerance: float = _TOLERANCE) -> Array:
    """Which panels need splitting, from log densities of shape (..., panels, nodes)."""
    logs = np.maximum(logs, -1e300)
    line = logs.reshape(*logs.shape[:-2], -1)
    # A peak that hides between two nodes is no higher above them than they are above the next.
    jumps = np.abs(np.diff(line))
    jumps[jumps > 1e299] = 0
    ceiling = line.copy()
    ceiling[..., 1:] += jumps
    np.maximum(ceiling[..., :-1], line[..., :-1] + jumps, out=ceiling[..., :-1])
    peak = logs.max(axis=-1, keepdims=True)
    top = peak.max(axis=-2)
    share = np.exp(np.minimum(ceiling.reshape(logs.shape).max(axis=-1) - top, 0))
    error = np.abs(np.exp(logs - peak) @ _TO_SERIES[:, -2:]).sum(axis=-1)
    return share * error > tolerance + 1e-14 * np.abs(top)


def log_sum_exp(logs: Array) -> Array:
    """Over the last axis. SciPy's own takes longer than a whole small fit's quadrature."""
    top = logs.max(axis=-1)
    return top + np.log(np.exp(logs - top[..., None]).sum(axis=-1))


def _nodes(start: Array, end: Array) -> Array:
    return start[..., None] + (end - start)[..., None] * _POINTS
