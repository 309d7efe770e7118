"""What a report is made of."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

import pandas as pd
from matplotlib.figure import Figure

from bayesreg.errors import BayesregError, collecting_warnings


@dataclass(frozen=True)
class Picture:
    figure: Figure
    caption: str


@dataclass(frozen=True)
class Code:
    text: str


@dataclass(frozen=True)
class Finding:
    """A conclusion in plain words. It is shown in its section, and again on the first page."""

    text: str
    alarming: bool = False


@dataclass(frozen=True)
class Omission:
    """Why something that a reader would expect is not there."""

    text: str


@dataclass(frozen=True)
class Step:
    """Python that gives a section's numbers again. It joins the script at the report's end."""

    text: str


type Block = str | pd.DataFrame | Picture | Code | Finding | Omission | Step


@dataclass
class Section:
    title: str
    blocks: list[Block] = field(default_factory=list)

    def add(self, what: str, blocks: Callable[[], Iterable[Block]]) -> "Section":
        """Add as many of `blocks` as the model allows, then any warnings and the reason to stop."""
        with collecting_warnings() as messages:
            try:
                for block in blocks():
                    self.blocks.append(block)
            except BayesregError as error:
                self.blocks.append(Omission(f"{what} left out. {error}"))
        self.blocks += dict.fromkeys(f"Warning: {each}" for each in messages)
        return self

    def of_kind[T](self, kind: type[T]) -> list[T]:
        return [block for block in self.blocks if isinstance(block, kind)]
