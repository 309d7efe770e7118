"""Signs of life on standard error during long work, shown only where a person is watching."""

import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import contextmanager


@contextmanager
def working(description: str) -> Iterator[Callable[[str], None]]:
    """Show a spinner that vanishes afterwards. Yields a function that rewords it."""
    if not _watched():
        yield lambda _: None
        return
    from rich.console import Console
    from rich.live import Live
    from rich.spinner import Spinner
    from rich.text import Text

    console = Console(stderr=True)
    if console.is_jupyter:  # Rich animates in a notebook only with widgets installed
        from IPython.display import HTML, Pretty, display

        handle = display(Pretty(f"{description}…"), display_id=True)  # type: ignore[no-untyped-call]
        try:
            yield lambda words: handle.update(Pretty(f"{words}…"))  # type: ignore[no-untyped-call]
        finally:
            handle.update(HTML(""))  # type: ignore[no-untyped-call]
    else:
        spinner = Spinner("line" if console.options.ascii_only else "dots", Text(description))
        # Redirecting would replace sys.stdout and sys.stderr, for other threads too.
        with Live(
            spinner, console=console, transient=True, redirect_stdout=False, redirect_stderr=False
        ):
            yield lambda words: spinner.update(text=Text(words))


def tracked[T: Sized](batches: Iterable[T], description: str) -> Iterator[T]:
    """Pass batches through, counting their rows aloud."""
    rows = 0
    with working(description) as say:
        for batch in batches:
            yield batch
            rows += len(batch)
            say(f"{description}: {rows:,} rows")


def _watched() -> bool:
    """Whether there is a terminal or a notebook. Only the main thread draws on it."""
    if threading.current_thread() is not threading.main_thread():
        return False
    try:
        return "ipykernel" in sys.modules or sys.stderr.isatty()
    except (AttributeError, ValueError):  # standard error is None, a bare writer, or closed
        return False
