"""Getting Ctrl-C safely past compilers and compiled code. Python gives it to the main thread."""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

_RETRY_SECONDS = 0.02


@contextmanager
def deferred() -> Iterator[None]:
    """Hold Ctrl-C back until the block ends: Numba crashes if it comes as a generator goes in."""
    handler = signal.getsignal(signal.SIGINT)
    if not _in_main_thread() or not callable(handler):
        yield
        return
    arrived = []
    signal.signal(signal.SIGINT, lambda number, frame: arrived.append((number, frame)))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
    if arrived:
        handler(*arrived[0])


@contextmanager
def never_lost() -> Iterator[None]:
    """Send Ctrl-C again if Python drops it, as it does in LLVM's callbacks and in finalisers."""
    if not _in_main_thread():
        yield
        return
    usual = sys.unraisablehook

    def resend(dropped: Any) -> None:
        if dropped.exc_type is KeyboardInterrupt:
            threading.Timer(_RETRY_SECONDS, signal.raise_signal, [signal.SIGINT]).start()
        else:
            usual(dropped)

    sys.unraisablehook = resend
    try:
        yield
    finally:
        sys.unraisablehook = usual


def _in_main_thread() -> bool:
    return threading.current_thread() is threading.main_thread()
