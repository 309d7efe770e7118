"""All that reading a file decided, as data, and the words for it."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, Self

from bayesreg.errors import listing
from bayesreg.files.options import spelled

LISTED = 6  # lines or columns that a decision names; it counts the rest

REMARKS = {
    "sheet": "The table was read from sheet {example!r}.",
    "object": "The table is the data frame {example!r}.",
    "notes": "{Lines} {was} left out as titles, comments or notes.",
    "unnamed": "{Columns}, with no name, {was} left out.",
    "merged": "Each merged cell gave its value to every row that it spans.",
    "level": "{Lines} ({example}) {was} read as data, since the other rows do not add up to it.",
    "decimal comma": "{Columns} {was} read with a decimal comma.",
    "thousands": "{Columns} {was} read with {example!r} as the thousands mark.",
    "percent": "{Columns} {was} in percent, so 3.1% was read as 0.031.",
    "missing": "{Columns} had {example}, which was read as missing.",
    "day first": "{Columns} {was} read as dates with the day first.",
    "month first": "{Columns} {was} read as dates with the month first.",
    "labels": "{Columns} {was} read by the labels of the values.",
    "some labels": "{Columns} kept the numbers, since only some of the values have labels.",
}
CONCERNS = {
    "units": (
        "{Lines} ({example}) {was} taken for units and left out. If it names the columns, pass "
        "{header}."
    ),
    "sum": (
        "{Lines} ({example}) summed up other rows and {was} left out. If that is data, pass "
        "{last_line}."
    ),
    "kept sum": (
        "{Lines} ({example}) may sum up other rows, but {was} read as data. If it is a total, "
        "remove it from the file."
    ),
}


@dataclass(frozen=True)
class Decision:
    """One thing that reading decided, and the lines or columns that it touched."""

    kind: str  # a key of REMARKS or of CONCERNS
    subjects: tuple[int | str, ...] = ()  # the first few lines, or columns
    count: int = 0  # of all the subjects
    example: str = ""
    line: int = 0  # to give in the option that undoes it

    def sentence(self) -> str:
        """The decision in words."""
        named = listing(map(repr, self.subjects))
        if self.count > len(self.subjects):
            named += f" and {self.count - len(self.subjects):,} more"
        plural = "s" if self.count > 1 else ""
        return (REMARKS | CONCERNS)[self.kind].format(
            Lines=f"Line{plural} {named}",
            Columns=f"Column{plural} {named}",
            was="were" if plural else "was",
            example=self.example,
            header=spelled("header", self.line),
            last_line=spelled("last_line", self.line),
        )


@dataclass(frozen=True)
class Record:
    """What reading a file decided. For a plain, clean file that is nothing.

    Examples
    --------
    >>> table = read_table("renda.csv")
    >>> Record.from_json(table.attrs["reading"]).sentences()
    ["Column 'renda' was read with a decimal comma."]
    """

    decisions: tuple[Decision, ...] = ()

    def sentences(self) -> list[str]:
        """Every decision in words, concerns included."""
        return [each.sentence() for each in self.decisions]

    def concerns(self) -> list[str]:
        """Those of the sentences that are warnings."""
        return [each.sentence() for each in self.decisions if each.kind in CONCERNS]

    def to_json(self) -> list[dict[str, Any]]:
        """The record as lists, dicts, text and integers."""
        return [asdict(each) | {"subjects": list(each.subjects)} for each in self.decisions]

    @classmethod
    def from_json(cls, decisions: Sequence[Mapping[str, Any]]) -> Self:
        """The record that `to_json` gave this form.

        Raises
        ------
        KeyError, TypeError or ValueError
            If it is no such form.
        """
        return cls(tuple(map(_decision, decisions)))


def _decision(fields: Mapping[str, Any]) -> Decision:
    if fields["kind"] not in REMARKS | CONCERNS:
        raise ValueError(f"No reading decides {fields['kind']!r}.")
    subjects, count = tuple(fields["subjects"]), int(fields["count"])
    return Decision(fields["kind"], subjects, count, str(fields["example"]), int(fields["line"]))


class Log:
    """The decisions so far, while a file is being read."""

    def __init__(self) -> None:
        self._decisions: dict[tuple[str, str], Decision] = {}
        self._noted: set[tuple[str, int | str, str]] = set()

    def lines(self, kind: str, lines: Sequence[int], example: str = "", line: int = 0) -> None:
        """Note a decision on lines that have not been noted before. The first example stays."""
        if lines:
            self._add((kind, ""), lines, example, line)

    def column(self, kind: str, name: int | str, example: str = "") -> None:
        """Note a decision on a column, once. Those with the same example share a sentence."""
        if (kind, name, example) not in self._noted:
            self._noted.add((kind, name, example))
            self._add((kind, example), [name], example, 0)

    def file(self, kind: str, example: str = "") -> None:
        """Note a decision on the file as a whole."""
        self._add((kind, ""), [], example, 0)

    def record(self) -> Record:
        """The decisions in a fixed order, so that it does not depend on the batches."""
        order = [*REMARKS, *CONCERNS]
        return Record(tuple(sorted(self._decisions.values(), key=lambda d: order.index(d.kind))))

    def _add(
        self, key: tuple[str, str], subjects: Sequence[int | str], example: str, line: int
    ) -> None:
        old = self._decisions.get(key, Decision(key[0], example=example))
        self._decisions[key] = replace(
            old,
            subjects=tuple(sorted([*old.subjects, *subjects])[:LISTED]),
            count=old.count + len(subjects),
            line=max(old.line, line),
        )
