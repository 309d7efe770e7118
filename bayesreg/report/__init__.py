"""A whole analysis as one HTML file, which works offline and prints well."""

from os import PathLike
from typing import TYPE_CHECKING

from bayesreg.report import page, recipe, sections
from bayesreg.report.findings import findings
from bayesreg.report.recipe import DataFile
from bayesreg.storage.suffixes import refuse_other_format
from bayesreg.writing import replacing

if TYPE_CHECKING:
    from bayesreg.fit import Fit

__all__ = ["check_name", "write_report"]


def check_name(path: str | PathLike[str]) -> None:
    refuse_other_format(path, (".html", ".htm"), ". For a PDF, print that from a browser")


def write_report(
    fit: "Fit", path: str | PathLike[str], *, nuts: bool = True, source: DataFile | None = None
) -> None:
    """Write the report of a fit.

    Args:
        nuts: `False` leaves NUTS, the slowest part, out of the validation.
        source: the data file's path and `read_table`'s options for it, for the reproducing code.
    """
    check_name(path)
    # The file is claimed first, so that a wrong path is found before the samplers run.
    with replacing(path) as scratch, page.house_style():
        body = sections.analyses(fit, nuts=nuts)
        whole = [findings(fit, body), *body, recipe.section(fit, body, source)]
        scratch.write_text(page.render(fit, whole), encoding="utf-8", errors="replace")
