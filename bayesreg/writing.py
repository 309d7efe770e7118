"""Writing a file so that a failure midway leaves the old one whole."""

import os
import secrets
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bayesreg.errors import BayesregError

_STANDARD_OUTPUT = 1


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a scratch path, whose content goes to `path` once it is written in full.

    A file is replaced in one step. A pipe, a terminal or the like stays, and is written through.
    """
    target = Path(path).expanduser()
    try:
        if target.is_fifo() or target.is_char_device() or _is_standard_output(target):
            yield from _written_through(target)
        elif target.is_file() or not target.exists():
            yield from _swapped_in(Path(os.path.realpath(target)))
        else:
            kind = "a folder" if target.is_dir() else "a disk or a socket"
            raise BayesregError(f"Cannot write {path}: it is {kind}. Name a file.")
    except OSError as error:
        raise BayesregError(f"Cannot write {path}: {error.strerror or error}.") from error


def _swapped_in(target: Path) -> Iterator[Path]:
    scratch = target.with_name(f".{secrets.token_hex(6)}.partial")
    try:
        scratch.touch(target.stat().st_mode & 0o777 if target.exists() else 0o666, exist_ok=False)
        yield scratch
        with scratch.open("r+b") as written:
            os.fsync(written.fileno())
        scratch.replace(target)
    finally:
        if scratch.exists():
            scratch.unlink()


def _written_through(target: Path) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder, "output")
        yield scratch
        with scratch.open("rb") as written, target.open("ab") as stream:
            shutil.copyfileobj(written, stream)


def _is_standard_output(target: Path) -> bool:
    """As /dev/stdout is, also where the shell has sent it to a file that must not be replaced."""
    try:
        return os.path.samestat(target.stat(), os.fstat(_STANDARD_OUTPUT))
    except OSError:
        return False
