"""Sections as one HTML page, with its style and pictures inside it."""

import base64
import io
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import groupby

import jinja2
import matplotlib.style
import numpy as np
import pandas as pd
from markupsafe import Markup
from matplotlib.figure import Figure

from bayesreg import display
from bayesreg.fit import Fit
from bayesreg.plot.canvas import off_screen
from bayesreg.report.content import Section

_MOST_VECTOR_MARKS = 500
_ROWS_AT_ONCE, _MOST_ROWS = 50, 500
_STYLE = {
    "svg.fonttype": "none",  # text left as text is drawn by the browser, in any script
    "svg.hashsalt": "bayesreg",  # which makes files repeatable
    # The last has a box for every character, so Matplotlib can measure any text without a warning.
    "font.family": ["sans-serif", "Last Resort High-Efficiency"],
}
_style_lock = threading.RLock()


@contextmanager
def house_style() -> Iterator[None]:
    """Figures that owe nothing to the user's Matplotlib settings, and leave them as they were.

    There is one set of settings for the whole process, so reports in threads take turns.
    """
    with _style_lock, matplotlib.style.context(["default", _STYLE]), off_screen():
        yield


def render(fit: Fit, sections: Sequence[Section]) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("bayesreg.report", "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"runs": _runs, "table": _table, "svg": _svg}
    return environment.get_template("page.html").render(fit=fit, sections=sections)


def _runs(section: Section) -> list[tuple[str, list[object]]]:
    """Consecutive blocks of one kind, under that kind's name."""

    def kind(block: object) -> str:
        return "Table" if isinstance(block, pd.DataFrame) else type(block).__name__

    return [(name, list(blocks)) for name, blocks in groupby(section.blocks, kind)]


def _table(table: pd.DataFrame) -> Markup:
    """In full, where a console would show only the ends, unless it would run for many pages."""
    starts = range(0, min(len(table), _MOST_ROWS), _ROWS_AT_ONCE)
    text = pd.concat([display.formatted(table.iloc[i : i + _ROWS_AT_ONCE]) for i in starts])
    if text.index.name:  # in the corner, and not on a row of its own
        text = text.rename_axis(index=None, columns=text.index.name)
    html = Markup(text.to_html(border=0, escape=True))
    cut = Markup('<p class="note">The first {} rows of {}.</p>').format(len(text), len(table))
    return html + cut * (len(text) < len(table))


def _svg(figure: Figure) -> str:
    """A data URI. Crowds of points become bitmaps, so that the size does not grow with the rows."""
    for ax in figure.axes:
        for each in ax.collections:
            marks = max(np.shape(each.get_offsets())[0], len(each.get_paths()))
            each.set_rasterized(marks > _MOST_VECTOR_MARKS)
    buffer = io.BytesIO()
    # Laid out once, and then fixed: a live layout engine makes savefig draw everything twice.
    figure.set_layout_engine(None)
    figure.tight_layout(pad=0.9, h_pad=1.5)
    figure.set_layout_engine(None)
    figure.savefig(buffer, format="svg", dpi=170, metadata={"Date": None, "Creator": None})
    return "data:image/svg+xml;base64," + base64.b64encode(buffer.getvalue()).decode()
