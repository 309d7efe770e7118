"""Stata and SPSS files."""

from typing import BinaryIO

from bayesreg.errors import BayesregError
from bayesreg.files.formats import guarded
from bayesreg.files.options import Options
from bayesreg.files.typed import Typed


def read(file: BinaryIO, kind: str, options: Options) -> Typed:
    """What the file declares to be missing is missing."""
    try:
        import pyreadstat
    except ImportError:
        raise BayesregError(
            f"To read a {kind} file, run pip install pyreadstat, which is the readstat extra of "
            "bayesreg. Or export the table as CSV."
        ) from None
    with guarded(kind):
        parse = pyreadstat.read_dta if kind == "Stata" else pyreadstat.read_sav
        frame, about = parse(file, dates_as_pandas_datetime=True, encoding=options.encoding)
    return Typed.of(frame, about.variable_value_labels)
