"""Bytes into lines of text."""

import io
import re
from collections.abc import Iterator
from typing import BinaryIO

from bayesreg.errors import BayesregError
from bayesreg.files.options import spelled
from bayesreg.files.source import peek

SAMPLE_BYTES = 4_000_000
# Given more choices, charset-normalizer garbles short Portuguese texts.
ENCODINGS = ["utf_16", "utf_8", "cp1252"]
CONTROL = re.compile(r"[\x00-\x08\x0e-\x19]")


def lines_of(file: BinaryIO, encoding: str | None) -> Iterator[str]:
    """The file's lines, whatever ends them, without a byte-order mark."""
    encoding = encoding or _encoding_of(file)
    try:
        text = io.TextIOWrapper(file, encoding)
    except LookupError:
        raise BayesregError(f'No encoding named {encoding!r}. Try "utf-8" or "cp1252".') from None
    with text:
        try:
            start = text.read(1_000) + text.readline()
            if len(CONTROL.findall(start)) > max(len(start) / 50, 1):
                raise _not_text()
            yield from io.StringIO(start.removeprefix("\ufeff"))
            yield from text
        except UnicodeError:
            raise BayesregError(
                f"Part of the file is not {encoding} text. It may be cut off or in another "
                f"encoding, which you can give as with {spelled('encoding', 'cp1252')}."
            ) from None


def _encoding_of(file: BinaryIO) -> str:
    from charset_normalizer import from_bytes

    sample = peek(file, SAMPLE_BYTES)
    if len(sample) == SAMPLE_BYTES:
        sample = sample[: sample.rfind(b"\n")]  # not in the middle of a character
    # Tables read nothing like prose, so the order of ENCODINGS decides, not the library's score.
    matches = from_bytes(
        sample, cp_isolation=ENCODINGS, threshold=float("inf"), preemptive_behaviour=False
    )
    if not matches:
        raise _not_text()
    return min((match.encoding for match in matches), key=ENCODINGS.index)


def _not_text() -> BayesregError:
    return BayesregError(
        "The file is not a spreadsheet, Parquet, or text in UTF-8, UTF-16 or cp1252. If it is "
        f"compressed, unpack it. If it is other text, say which, as with "
        f"{spelled('encoding', 'utf-16-le')}."
    )
