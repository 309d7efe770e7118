"""The joint posterior of two parameters, and the path that Gibbs takes through it."""

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from bayesreg import arguments
from bayesreg.analyses import convergence
from bayesreg.arrays import Array, blocks
from bayesreg.engines.draws import Draws
from bayesreg.engines.exact import Exact
from bayesreg.engines.sampling import Settings, run
from bayesreg.errors import BayesregError
from bayesreg.fit import Fit
from bayesreg.plot import canvas, parameters
from bayesreg.plot.canvas import COLOURS

_CLOUD = 4000


def joint(
    fit: Fit,
    a: str | None = None,
    b: str | None = None,
    *,
    sweeps: int = 20,
    ax: Axes | None = None,
) -> Figure:
    """The joint posterior of `a` and `b`, with Gibbs's first sweeps on it.

    A Gibbs fit shows its own first chain. For any other, a chain is run as the textbook runs it,
    one coefficient at a time.

    Args:
        a, b: coefficients, or `"sigma"`. By default, the model's first two parameters.
        sweeps: how many to draw. 0 leaves the path out.
    """
    canvas.require(fit, Fit, "model.fit()")
    arguments.count("sweeps", sweeps, least=0)
    problem, exact = fit.problem, fit.problem.exact
    labels = _two_labels(fit, a, b)
    # Exact draws show every mode, where a sampler's own may not.
    cloud = exact.draw(np.random.default_rng(fit.seed), 1, _CLOUD) if exact else fit.draws
    points = np.column_stack([parameters.values(problem, cloud, each).ravel() for each in labels])

    figure, ax = canvas.axes(ax)
    shown = points[:: -(-len(points) // _CLOUD)]
    ax.scatter(shown[:, 0], shown[:, 1], s=5, color=COLOURS[0], alpha=0.2, linewidths=0)
    entries: list[tuple[Artist, str]] = [
        (Line2D([], [], ls="", marker=".", color=COLOURS[0], alpha=0.5), "posterior draws")
    ]
    if exact and all(each in problem.labels for each in labels):
        rows = np.array([np.array(problem.labels) == each for each in labels], dtype=float)
        _draw_regions(ax, exact, rows, points[cloud.sigma2.ravel().argsort()])
        entries.append((Line2D([], [], color=COLOURS[0]), "exact 50% and 95% regions"))
    if obstacle := problem.obstacle("gibbs"):
        canvas.caption(ax, f"There is no path: Gibbs cannot take {obstacle}.")
    else:
        canvas.caption(ax, convergence.two_modes(problem))
        entries += _draw_path(ax, fit, labels, sweeps) if sweeps else []
    ax.set_xlabel(canvas.wrapped(labels[0], 70))
    ax.set_ylabel(canvas.wrapped(labels[1], 45))
    canvas.legend(ax, entries)
    return figure


def _two_labels(fit: Fit, a: str | None, b: str | None) -> list[str]:
    first, second = (
        name and parameters.chosen(fit.problem, fit.draws, [name])[0] for name in (a, b)
    )
    spare = (n for n in parameters.chosen(fit.problem, fit.draws, None) if n not in (first, second))
    labels = [first or next(spare, ""), second or next(spare, "")]
    if not all(labels) or labels[0] == labels[1]:
        raise BayesregError(f"A joint posterior takes two different parameters; got {labels[0]}.")
    return labels


def _draw_regions(ax: Axes, exact: Exact, rows: Array, points: Array) -> None:
    """A thin ridge slips through a grid, so this one lies along it. `points` are sorted by σ."""
    # Steps between neighbours in σ show the shape within a mode, and not the gap between modes.
    root = np.linalg.qr(np.diff(points, axis=0), mode="r").T / len(points) ** 0.5
    whitened = np.linalg.solve(root, points.T).T
    widened = whitened[1:] + np.diff(whitened, axis=0)  # each mode, spread well past its contours
    ticks = np.quantile(widened, np.linspace(0.005, 0.995, 160), axis=0).T
    mesh = np.stack(np.meshgrid(*ticks), axis=-1)
    density = _density(exact, np.linalg.solve(root, rows), np.vstack([whitened, *mesh]))
    at_draws, on_mesh = np.split(density, [len(points)])
    x, y = np.moveaxis(mesh @ root.T, -1, 0)
    reach = ax.dataLim.frozen()
    levels = np.quantile(at_draws, [0.05, 0.5])
    regions = ax.contour(x, y, on_mesh.reshape(x.shape), levels, colors=COLOURS[0], linewidths=1.2)
    ax.dataLim.set(reach)  # the mesh reaches far beyond its contours
    regions.sticky_edges.x[:] = regions.sticky_edges.y[:] = []
    ax.autoscale(tight=False)


def _density(exact: Exact, rows: Array, points: Array) -> Array:
    """The joint density of the two combinations `rows`·β, up to a constant."""
    mixture = exact.linear(np.vstack([rows, rows.sum(axis=0)]))
    first, second, of_sum = mixture.sds**2
    covariance = (of_sum - first - second) / 2
    determinant = first * second - covariance**2

    def at(part: slice) -> Array:
        u, v = points[part].T[:, :, None] - mixture.means[:2, None]
        squares = (second * u**2 - 2 * covariance * u * v + first * v**2) / determinant
        return np.exp(-squares / 2) @ (mixture.weights / np.sqrt(determinant))

    return np.concatenate([at(part) for part in blocks(len(points), len(mixture.weights))])


def _draw_path(ax: Axes, fit: Fit, labels: list[str], sweeps: int) -> list[tuple[Artist, str]]:
    problem, (draws, settings) = fit.problem, _chain(fit, sweeps)
    x, y = (parameters.values(problem, draws, each)[0, : sweeps + 1] for each in labels)
    # A sweep updates the coefficients in order, or all at once, and then σ.
    last = len(problem.labels)
    turns = [
        problem.labels.index(each) * (not settings.blocked) if each in problem.labels else last
        for each in labels
    ]
    style = "steps-post" if turns[0] < turns[1] else "steps-pre"
    if turns[0] == turns[1] or settings.thin > 1:
        style = "default"
    (path,) = ax.plot(x, y, ".-", drawstyle=style, color=COLOURS[1], linewidth=1.1)
    (start,) = ax.plot(x[0], y[0], "o", color=COLOURS[1], markerfacecolor="white", markersize=7)
    how = "coefficients together" if settings.blocked else "one coefficient at a time"
    return [(path, f"{len(x) - 1} steps of Gibbs, {how}"), (start, "start")]


def _chain(fit: Fit, sweeps: int) -> tuple[Draws, Settings]:
    if fit.method == "gibbs":
        return fit.draws, fit.settings
    blocked = bool(fit.problem.errors)
    settings = Settings("gibbs", fit.seed, sweeps + 4, chains=1, burn_in=0, blocked=blocked)
    return run(fit.problem, settings), settings
