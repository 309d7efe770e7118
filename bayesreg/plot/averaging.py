"""Which terms an average over models keeps."""

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from bayesreg.errors import BayesregError
from bayesreg.plot.canvas import COLOURS, GREY, axes, plain

if TYPE_CHECKING:
    from bayesreg.averaging import Average


def inclusion(average: "Average", ax: Axes | None = None) -> Figure:
    """Each term's posterior inclusion probability as a bar, with a mark at its prior one."""
    if not hasattr(average, "inclusion"):
        raise BayesregError(
            f"inclusion plots the result of average(); got {type(average).__name__}."
        )
    after = average.inclusion.sort_values(ascending=False, kind="stable")
    before, places = average.prior_inclusion[after.index], np.arange(len(after))
    figure, panel = axes(ax)
    if ax is None:
        figure.set_figheight(1.6 + 0.26 * len(after))
    panel.barh(places, after, height=0.7, color=COLOURS[0], label="posterior")
    panel.vlines(
        before, places - 0.45, places + 0.45, COLOURS[1], lw=2, label="prior", clip_on=False
    )
    beside = panel.get_yaxis_transform()
    for place, probability in enumerate(after):
        panel.text(1.02, place, f"{probability:.2f}", transform=beside, va="center", color=GREY)
    panel.set_yticks(places, map(plain, after.index))
    panel.set(
        xlim=(0, 1), ylim=(len(after) - 0.4, -0.6), xlabel="Probability of being in the model"
    )
    panel.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=2, frameon=False, reverse=True)
    return figure
