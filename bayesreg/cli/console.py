"""Plain text in and out of a terminal or a pipe, whatever its encoding."""

import io
import os
import re
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bayesreg.errors import BayesregError, BayesregWarning

MISTAKE, CLOSED_PIPE = 2, 141  # exit statuses; a shell gives 141 for SIGPIPE

# The library's messages name Python's keywords, where this user needs the flags.
_AS_FLAGS = {
    r"\w+=\S.*? in read_table \((--.+?) on the command line\)": r"\1",
    r"\bmethod='(\w+)'": r"--method \1",
    r"\boriginal_scale=True": "--original-scale",
    r"\bweights= as a column name, an array or": "--new-weights as a column name or",
    r"\balways=(?=['\"])": "--always ",
    r"\balways=(?=\.)": "--always",
    r"\bPrior\.zellner\(g\) or Prior\.zellner_siow\(\)": "--prior zellner or --prior zellner-siow",
}
_AS_LINES = {
    r"(row was dropped for missing values) \((\d+)\)": r"\1 (line \2 of the file)",
    r"(rows were dropped for missing values) \((\d[^)]*)\)": r"\1 (lines \2 of the file)",
}

warned: list[str] = []  # what this run has warned of
_wording: dict[str, str] = {}  # how this run's rows are named


@contextmanager
def plain_messages() -> Iterator[None]:
    """Turn warnings and mistakes into one line each on standard error."""
    # Python gives None for a stream that the shell has closed.
    sys.stdin = sys.stdin or Path(os.devnull).open()  # noqa: SIM115
    sys.stderr = sys.stderr or io.StringIO()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="namereplace")
    warned.clear()
    _wording.clear()
    with warnings.catch_warnings(action="always", category=BayesregWarning):
        warnings.showwarning = _show_warning
        try:
            yield
        except (BayesregError, OSError, MemoryError) as error:
            _tell("Error", str(error) or "There is not enough memory.")
            sys.exit(MISTAKE)


def write(text: str) -> None:
    if sys.stdout is None:
        raise BayesregError("Standard output is closed, so the result has nowhere to go.")
    try:
        print(text, flush=True)
    except OSError as error:
        # Python flushes once more as it exits, and would complain then.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):
            sys.exit(CLOSED_PIPE)
        raise BayesregError(f"Cannot write to standard output: {error.strerror}.") from None


def with_flags(message: str) -> str:
    return _replaced(message, _AS_FLAGS)


def rows_are_lines() -> None:
    """From here on, say that the numbers of dropped rows are lines of the file."""
    _wording.update(_AS_LINES)


def worded(message: str) -> str:
    return _replaced(message, _wording)


def warnings_are_in_view() -> bool:
    """Whether whoever reads standard output has standard error too."""
    try:
        return sys.stdout.isatty() or os.path.sameopenfile(sys.stdout.fileno(), sys.stderr.fileno())
    except (OSError, AttributeError):  # one of them is no file, or is closed
        return False


def _replaced(message: str, patterns: dict[str, str]) -> str:
    for pattern, replacement in patterns.items():
        message = re.sub(pattern, replacement, message)
    return message


def _show_warning(message: Warning | str, *_: object, **__: object) -> None:
    if (text := worded(str(message))) not in warned:
        warned.append(text)
        _tell("Warning", text)


def _tell(kind: str, message: str) -> None:
    print(f"{kind}:", *with_flags(message).splitlines(), file=sys.stderr)
