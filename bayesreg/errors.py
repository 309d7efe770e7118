"""The roots of all that the library raises and warns."""

import difflib
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

_PACKAGE = str(Path(__file__).parent)
_collected: ContextVar[list[str] | None] = ContextVar("collected", default=None)


class BayesregError(ValueError):
    """The input cannot be analysed as given. The message names the cause."""


class BayesregWarning(UserWarning):
    """The result stands, but something about it needs the user's attention."""


def warn(message: str) -> None:
    """Warn at the user's own line, however deep in the library the cause was found."""
    if (messages := _collected.get()) is not None:
        messages.append(message)
    else:
        warnings.warn(message, BayesregWarning, stacklevel=2, skip_file_prefixes=(_PACKAGE,))


@contextmanager
def collecting_warnings() -> Iterator[list[str]]:
    """Gather this thread's warnings in a list, in place of raising them.

    `warnings.catch_warnings` would take those of every thread, and may leave its filters behind.
    """
    messages: list[str] = []
    token = _collected.set(messages)
    try:
        yield messages
    finally:
        _collected.reset(token)


def listing(names: Iterable[object], most: int = 12) -> str:
    """Join names for a message, cutting a long list short."""
    words = [str(name) for name in names]
    more = f" and {len(words) - most:,} more" if len(words) > most else ""
    return ", ".join(words[:most]) + more


def unknown_name(
    kind: str, name: object, known: Iterable[object], *, where: str = "", owner: str = "This model"
) -> BayesregError:
    """The error for a wrong name: the near match, if there is one, and the right names."""
    names = [str(each) for each in known]
    folded = {each.casefold(): each for each in names}
    near = difflib.get_close_matches(str(name).casefold(), folded, n=1)
    hint = f" Did you mean {folded[near[0]]!r}?" if near else ""
    place = f" in {where}" if where else ""
    return BayesregError(f"No {kind} named {name!r}{place}.{hint} {owner} has: {listing(names)}.")
