"""Marginal densities: the prior against the posterior, and the engines against each other."""

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from bayesreg.analyses import convergence, estimates
from bayesreg.arrays import Array
from bayesreg.averaging import Average
from bayesreg.engines.marginals import Marginals, Sample
from bayesreg.engines.problem import ENGINES
from bayesreg.errors import BayesregError
from bayesreg.fit import Fit
from bayesreg.plot import canvas, parameters
from bayesreg.plot.canvas import COLOURS, GREY
from bayesreg.plot.parameters import Names
from bayesreg.plot.prior_curves import PriorCurve, prior_curve

if TYPE_CHECKING:
    from bayesreg.analyses.validation import Validation

_WIDEST = 6  # how many times the posterior's range an axis may span, to take in the prior


def prior_posterior(fit: Fit, names: Names = None, *, ax: Axes | None = None) -> Figure:
    """Each parameter's prior and posterior density, exact wherever the exact engine applies.

    A prior too low to be seen beside its posterior is magnified, by a factor that the legend gives.

    Args:
        names: a coefficient, `"sigma"`, `"sigma2"` or `"nu"`, or a list of them.
        ax: where to draw, if one parameter is named.
    """
    canvas.require(fit, Fit, "model.fit()")
    if isinstance(fit, Average):
        raise BayesregError("An average of many models has no one prior. See plot.inclusion.")
    labels = parameters.chosen(fit.problem, fit.draws, names)
    two_modes = bool(convergence.two_modes(fit.problem))
    figure, grid = canvas.several(len(labels), ax)
    for panel, label in zip(grid, labels, strict=True):
        posterior = estimates.marginal(fit.problem, fit.draws, label)
        prior = prior_curve(fit.problem, label)
        x = _grid_for_both(posterior, prior)
        density = posterior.pdf(x[:, None])[:, 0]
        heights, name = _made_visible(prior, x, density.max())
        panel.fill_between(x, density, color=COLOURS[0], alpha=0.2, linewidth=0)
        (after,) = panel.plot(x, density, color=COLOURS[0])
        (before,) = panel.plot(x, heights, "--", color=COLOURS[1])
        _finish(panel, label, two_modes)
        canvas.legend(panel, [(after, "posterior"), (before, name)])
    return figure


def engines(validation: "Validation", names: Names = None, *, ax: Axes | None = None) -> Figure:
    """Each sampler's histogram over the exact density. Arguments are as for `prior_posterior`."""
    from bayesreg.analyses.validation import Validation

    canvas.require(validation, Validation, "model.validate()")
    problem, first = validation.problem, next(iter(validation.draws.values()))
    labels = parameters.chosen(problem, first, names)
    two_modes = bool(convergence.two_modes(problem))
    figure, grid = canvas.several(len(labels), ax)
    for panel, label in zip(grid, labels, strict=True):
        entries: list[tuple[Artist, str]] = []
        if problem.exact:
            exact = estimates.marginal(problem, first, label)
            x = parameters.grid(exact, *parameters.window(exact))
            density = exact.pdf(x[:, None])[:, 0]
            shape = panel.fill_between(x, density, facecolor="#e3e3e3", edgecolor=GREY)
            entries.append((shape, "exact"))
        for colour, (method, draws) in zip(COLOURS, validation.draws.items(), strict=False):
            histogram = _histogram(parameters.values(problem, draws, label).ravel(), two_modes)
            entries.append((panel.stairs(*histogram, color=colour, lw=1.3), ENGINES[method]))
        _finish(panel, label, two_modes)
        if panel is grid[0]:
            canvas.legend(panel, entries)
    return figure


def _grid_for_both(posterior: Marginals, prior: PriorCurve) -> Array:
    low, high = parameters.window(posterior)
    own = parameters.grid(posterior, low, high)
    if prior.body is None:
        return own
    least, most = min(low, prior.body[0]), max(high, prior.body[1])
    if most - least > _WIDEST * (high - low):
        return own
    return np.unique(np.r_[own, np.linspace(least, most, 120), np.linspace(*prior.body, 60)])


def _made_visible(prior: PriorCurve, x: Array, peak: float) -> tuple[Array, str]:
    """The prior's heights beside a posterior of this peak, and a name that gives their scaling."""
    with np.errstate(divide="ignore"):
        logs = np.asarray(prior.log_density(x))
    if not prior.proper:
        return np.exp(logs - logs.max()) * peak / 3, "prior (improper: any height)"
    power = int(max(np.log10(0.7 * peak) - logs.max() / np.log(10), 0))
    factor = f" × {10**power:,}" if power < 7 else f" × 1e{power}"
    return np.exp(logs + power * np.log(10)), prior.name + factor * bool(power)


def _histogram(values: Array, two_modes: bool) -> tuple[Array, Array]:
    """Heights and edges. Draws beyond the edges still count, so that the heights are densities."""
    edges = np.linspace(*parameters.window(Sample(values[None])), 37)
    if two_modes:  # one even bin would swallow the narrow mode
        edges = np.unique(np.quantile(values, np.linspace(0.001, 0.999, 61)))
    return np.histogram(values, edges)[0] / len(values) / np.diff(edges), edges


def _finish(ax: Axes, label: str, two_modes: bool) -> None:
    ax.set_xlabel(canvas.wrapped(label, 34))
    ax.set_ylim(0, 1.25 * ax.get_ylim()[1])  # headroom for the legend
    if two_modes:  # or a narrow mode flattens a wide one that holds more of the mass
        ax.set_yscale("function", functions=(_signed_root, lambda y: y * np.abs(y)))
    ax.locator_params(nbins=4)
    if (spec := ax.get_subplotspec()) is None or spec.is_first_col():
        ax.set_ylabel("density" + (", on a square-root scale" if two_modes else ""))


def _signed_root(y: Array) -> Array:
    return np.sign(y) * np.sqrt(np.abs(y))
