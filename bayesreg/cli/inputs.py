"""From the words on the command line to data, priors, models and fits."""

import os
import shutil
import sys
import tempfile
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import Any

import bayesreg as br
from bayesreg import arguments, files
from bayesreg.cli.options import (
    EXAMPLE,
    PRIORS,
    STANDARD_STREAM,
    Group,
    Modelling,
    Reading,
    Sampling,
)
from bayesreg.errors import BayesregError, listing, warn
from bayesreg.storage import load, priors
from bayesreg.storage.container import is_netcdf

_COURSE = {"RLS": "time ~ dose", "RPO": "time ~ 0 + dose"}


@dataclass(frozen=True)
class Source:
    """What FILE names: a table, a saved fit, or the built-in example, which has no path."""

    name: str
    path: Path | None
    reading: Reading

    @property
    def is_example(self) -> bool:
        return self.path is None

    @cached_property
    def is_saved(self) -> bool:
        return self.path is not None and is_netcdf(self.path)

    @property
    def options(self) -> dict[str, Any]:
        return {} if self.is_example else self.reading.given()

    @property
    def origin(self) -> tuple[str, dict[str, Any]] | None:
        """The table's path and how it was read, if someone else could read it again."""
        lasting = self.path == _path(self.name) and not self.is_saved
        return (self.name, self.options) if lasting else None

    def table(self) -> Any:
        if self.is_saved:
            raise BayesregError(f"{self.name} is a saved fit, not a table, so it takes no FORMULA.")
        return self.path or br.datasets.allergy()

    def model(self, formula: str | None, modelling: Modelling) -> br.Model:
        if formula is None:
            return self._saved(modelling).model
        return br.Model(
            formula,
            self.table(),
            prior=prior_named(modelling.prior or "default"),
            weights=modelling.weights,
            errors=_errors(modelling),
            reading=self.options,
        )

    def fit(self, formula: str | None, modelling: Modelling, sampling: Sampling) -> br.Fit:
        if formula is None:
            return self._saved(modelling, sampling)
        return self.model(formula, modelling).fit(**sampling.given())

    def course_models(self, modelling: Modelling) -> dict[str, br.Model]:
        stated = replace(modelling, prior=modelling.prior or "vague")
        return {name: self.model(formula, stated) for name, formula in _COURSE.items()}

    def rivals(
        self, others: Sequence[str], variants: Mapping[str, Modelling], sampling: Sampling
    ) -> dict[str, br.Fit]:
        """The fits to compare. `others` are formulas or, after a saved fit, further saved fits."""
        if self.is_saved:
            saved = [self, *(replace(self, name=name, path=_path(name)) for name in others)]
            return {each.name: each._saved(*variants.values(), sampling) for each in saved}
        formulas = dict.fromkeys(others)
        if len(formulas) * len(variants) < 2:
            raise BayesregError(
                "Give two or more formulas to compare, or repeat --prior or --errors."
            )
        return {
            _named(formula * (len(formulas) > 1), label): self.fit(formula, modelling, sampling)
            for formula, (label, modelling) in product(formulas, variants.items())
        }

    def _saved(self, *groups: Group) -> br.Fit:
        if not self.path or not self.is_saved:
            names = files.column_names(self.path, **self.options) if self.path else self.table()
            raise BayesregError(
                f'{self.name} is not a saved fit, so it needs a FORMULA, such as "y ~ x". Its '
                f"columns are: {listing(names)}."
            )
        if flags := [f"--{name}" for group in groups for name in group.given()]:
            raise BayesregError(f"{self.name} is fitted already, so {listing(flags)} cannot apply.")
        fit = load(self.path)
        for concern in fit.warnings:
            warn(concern)
        return fit


@contextmanager
def opened(name: str, reading: Reading) -> Iterator[Source]:
    path = _path(name)
    if name == EXAMPLE and not path.is_file():
        yield Source(name, None, reading)
    elif name == STANDARD_STREAM or path.is_fifo():
        # A pipe can be read only once, and a table may be read several times.
        with tempfile.TemporaryDirectory() as folder:
            copy = Path(folder, "standard input")
            with copy.open("wb") as kept, _pipe(name) as pipe:
                shutil.copyfileobj(pipe, kept)
            yield Source(copy.name if name == STANDARD_STREAM else name, copy, reading)
    else:
        yield Source(name, path, reading)


def protect(output: str | None, *inputs: str | None) -> None:
    """Refuse to write over a file that this run reads, under whatever name."""
    if output == STANDARD_STREAM:
        raise BayesregError("This output must go to a file, not to standard output. Name one.")
    if output and (target := _identity(output)) and target in map(_identity, filter(None, inputs)):
        raise BayesregError(f"{output} is an input of this command. Write to another file.")


def prior_named(name: str) -> br.Prior | None:
    if name == "default":
        return None
    if name in ("vague", "reference", "zellner"):
        prior: br.Prior = getattr(br.Prior, name)()
        return prior
    if not (path := _path(name)).exists():
        raise BayesregError(f"--prior takes {PRIORS} There is no file {name!r}.")
    try:
        return priors.decode(tomllib.loads(path.read_text("utf-8-sig")))
    except (tomllib.TOMLDecodeError, UnicodeError) as error:
        raise BayesregError(f"{name} is not valid TOML: {error}.") from None
    except BayesregError as error:
        raise BayesregError(f"In {name}: {error}") from None


def variants(
    names: Sequence[str], errors: Sequence[str], weights: str | None, df: float | None
) -> dict[str, Modelling]:
    """Each prior with each kind of errors, named by whatever sets it apart."""
    found = {}
    unstated: Sequence[str | None] = [None]
    for prior, kind in product(names or unstated, errors or unstated):
        label = _named(f"{prior} prior" * (len(names) > 1), f"{kind} errors" * (len(errors) > 1))
        own_df = None if kind == "normal" and "t" in errors else df
        found[label] = Modelling(prior, weights, kind, own_df)
    return found


def _errors(modelling: Modelling) -> br.StudentT | None:
    kind = modelling.errors or ("normal" if modelling.df is None else "t")
    if arguments.choice("--errors", kind, ("normal", "t")) == "t":
        return br.StudentT(modelling.df)
    if modelling.df is not None:
        raise BayesregError("--df is for --errors t.")
    return None


def _named(main: str, detail: str) -> str:
    return f"{main} ({detail})" if main and detail else main or detail


def _pipe(name: str) -> Any:
    return nullcontext(sys.stdin.buffer) if name == STANDARD_STREAM else Path(name).open("rb")


def _identity(name: str) -> tuple[int, int] | None:
    try:
        status = os.fstat(sys.stdin.fileno()) if name == STANDARD_STREAM else _path(name).stat()
    except OSError:
        return None
    return status.st_dev, status.st_ino


def _path(name: str) -> Path:
    try:
        return Path(name).expanduser()
    except RuntimeError:
        raise BayesregError(f"Cannot open {name!r}: there is no such home folder.") from None
