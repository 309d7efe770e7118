"""Bytes into lines of text."""

import io
from collections.abc import Iterator
from typing import BinaryIO

from bayesreg.errors import BayesregError
from bayesreg.files.options import spelled
from bayesreg.files.source import peek

SAMPLE_BYTES = 4_000_000
# Given more choices, a detector garbles short Portuguese texts.
ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]


def lines_of(file: BinaryIO, encoding: str | None) -> Iterator[str]:
    """The file's lines, whatever ends them, without a byte-order mark."""
    import chardet

    sample = peek(file, SAMPLE_BYTES)
    encoding = (
        encoding
        or chardet.detect(sample, max_bytes=SAMPLE_BYTES, include_encodings=ENCODINGS)["encoding"]
    )
    if encoding is None:
        raise BayesregError(
            "The file is not a spreadsheet, text, or any other format that can be read. Export "
            "the table as CSV or xlsx. If it is text, say which kind, as with "
            f"{spelled('encoding', 'utf-32')}."
        )
    if encoding == "ascii":  # so far: an accent may come after the sample
        encoding = "utf-8"
    try:
        with io.TextIOWrapper(file, encoding) as text:
            yield text.readline().removeprefix("\ufeff")
            yield from text
    except LookupError:
        raise BayesregError(f'No encoding named {encoding!r}. Try "utf-8" or "cp1252".') from None
    except UnicodeError:
        raise BayesregError(
            f"Part of the file is not {encoding} text. It may be cut off or in another "
            f"encoding, which you can give as with {spelled('encoding', 'cp1252')}."
        ) from None
