"""Signs of life on standard error during long work, shown only where a person is watching."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import contextmanager


@contextmanager
def working(description: str) -> Iterator[Callable[[str], None]]:
    """Show a spinner that vanishes afterwards. Yields a function that rewords it."""
    if not sys.stderr.isatty() and "ipykernel" not in sys.modules:
        yield lambda _: None
        return
    from rich.console import Console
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
        with console.status(Text(description)) as status:
            yield lambda words: status.update(Text(words))


def tracked[T: Sized](batches: Iterable[T], description: str) -> Iterator[T]:
    """Pass batches through, counting their rows aloud."""
    rows = 0
    with working(description) as say:
        for batch in batches:
            yield batch
            rows += len(batch)
            say(f"{description}: {rows:,} rows")
