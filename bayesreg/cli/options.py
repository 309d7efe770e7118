"""The arguments and options that commands share."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option

from bayesreg.errors import BayesregError

EXAMPLE = "allergy"
STANDARD_STREAM = "-"

_FILE = "A table (CSV, text, xlsx and more), - for standard input, or the example: allergy."
_FORMULA = 'Such as "y ~ x", or "y ~ 0 + x" for a line through the origin.'
NAMED_PRIORS = ("default", "vague", "reference", "zellner", "zellner-siow")  # the last, to average
PRIORS = f"{', '.join(NAMED_PRIORS[:-1])}, or a TOML file."
QUOTE_IT = 'Put the formula in quotes, as in "y ~ x", and likewise any name that has a space.'


def path_of(name: str) -> Path:
    try:
        return Path(name).expanduser()
    except RuntimeError:
        raise BayesregError(f"Cannot open {name!r}: there is no such home folder.") from None


def check_priors(*names: str | None) -> None:
    """Catch a mistyped name before the seconds that importing the library takes."""
    for name in filter(None, names):
        if name not in NAMED_PRIORS and not path_of(name).exists():
            raise BayesregError(f"--prior takes {PRIORS} There is no file {name!r}.")


def argument(metavar: str, text: str) -> Any:
    return Argument(metavar=metavar, help=text, show_default=False)


def option(metavar: str, text: str, *flags: str) -> Any:
    return Option(*flags, metavar=metavar, help=text)


def switch(flag: str, text: str) -> Any:
    return Option(flag, help=text)


File = Annotated[str, argument("FILE", _FILE)]
FileOrFit = Annotated[str, argument("FILE", f"{_FILE} Or a saved fit, with no FORMULA.")]
Formula = Annotated[str, argument("FORMULA", _FORMULA)]
FormulaUnlessSaved = Annotated[str | None, argument("FORMULA", _FORMULA)]

Weights = Annotated[str | None, option("COLUMN", "The column of precision weights.")]
Df = Annotated[float | None, option("NU", "Fix the degrees of freedom of Student-t errors.")]
Seed = Annotated[int | None, option("N", "Makes the draws repeatable.")]
Prob = Annotated[float, option("P", "The probability of each interval.")]
Json = Annotated[bool, switch("--json", "Print JSON, with unrounded numbers.")]
Save = Annotated[str | None, option("PATH", "Keep the fit in a netCDF file.")]
NoNuts = Annotated[bool, switch("--no-nuts", "Leave out NUTS, which takes seconds to compile.")]


@dataclass(frozen=True)
class Group:
    def given(self) -> dict[str, Any]:
        """The options that the user set. The library has the defaults of the rest."""
        return {name: value for name, value in asdict(self).items() if value is not None}


@dataclass(frozen=True)
class Modelling(Group):
    prior: Annotated[str | None, option("NAME|PATH", PRIORS)] = None
    weights: Weights = None
    errors: Annotated[str | None, option("normal|t", "Student-t errors resist outliers.")] = None
    df: Df = None

    def __post_init__(self) -> None:
        check_priors(self.prior)


@dataclass(frozen=True)
class Drawing(Group):
    draws: Annotated[int | None, option("N", "How many draws to keep from each chain.")] = None
    chains: Annotated[int | None, option("N", "How many chains to run; 4 by default.")] = None
    seed: Seed = None


@dataclass(frozen=True)
class Sampling(Drawing):
    method: Annotated[
        Literal["auto", "exact", "gibbs", "nuts"] | None,
        option("NAME", "exact, gibbs or nuts. The default, auto, takes the first that applies."),
    ] = None


@dataclass(frozen=True)
class Reading(Group):
    """`read_table`'s options, for files that can be read in two ways."""

    decimal: Annotated[str | None, option(".|,", "The decimal mark in values like 25.461.")] = None
    separator: Annotated[str | None, option("MARK", "One character, tab or space.")] = None
    encoding: Annotated[str | None, option("NAME", "If not UTF-8, UTF-16 or cp1252.")] = None
    sheet: Annotated[str | None, option("NAME|N", "The sheet of a workbook.")] = None
    header: Annotated[int | None, option("LINE", "The line that names the columns.")] = None
    last_line: Annotated[int | None, option("LINE", "The last line of data.")] = None
    names: Annotated[str | None, option("A,B,...", "A name for every column.")] = None
    missing: Annotated[
        list[str] | None,
        option("CODE", "Stands for a missing value. Repeatable. Write none if 999 is real."),
    ] = None
    dayfirst: Annotated[
        bool | None, switch("--dayfirst/--no-dayfirst", "The order in dates like 01/02/2020.")
    ] = None

    def given(self) -> dict[str, Any]:
        options = super().given()
        if self.names:
            options["names"] = [name.strip() for name in self.names.split(",")]
        if self.missing == ["none"]:
            options["missing"] = []
        return options
