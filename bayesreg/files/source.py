"""Opening a user's file, be it a path, a pipe or a stream."""

import io
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from bayesreg.errors import BayesregError

type Source = str | os.PathLike[str] | BinaryIO


@contextmanager
def opened(source: Source) -> Iterator[BinaryIO]:
    """The source's bytes, in a stream that can be rewound."""
    if not isinstance(source, str | os.PathLike):
        content = source.read() if hasattr(source, "read") else None
        if not isinstance(content, bytes):
            raise BayesregError(
                f"Expected a path or a file opened in binary mode, not {type(source).__name__}."
            )
        yield io.BytesIO(content)
        return
    path = Path(source).expanduser()
    if path.is_dir():
        raise BayesregError(f"{str(path)!r} is a folder. Give the path of a file in it.")
    try:
        file = path.open("rb")
    except OSError as error:
        raise BayesregError(f"Cannot open {str(path)!r}: {error.strerror}.") from None
    with file:
        yield file if file.seekable() else io.BytesIO(file.read())


def peek(file: BinaryIO, size: int) -> bytes:
    """The first bytes of a file, which is left rewound."""
    file.seek(0)
    start = file.read(size)
    file.seek(0)
    return start
