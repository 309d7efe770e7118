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
from itertools import chain, product
from pathlib import Path
from typing import Any

import numpy as np

import bayesreg as br
from bayesreg import arguments, files
from bayesreg.cli import console
from bayesreg.cli.options import (
    EXAMPLE,
    NAMED_PRIORS,
    QUOTE_IT,
    STANDARD_STREAM,
    Group,
    Modelling,
    Reading,
    Sampling,
    path_of,
)
from bayesreg.data.columns import select
from bayesreg.data.inputs import parse_for
from bayesreg.errors import BayesregError, listing, warn
from bayesreg.files.reading import has_lines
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
        lasting = self.path == path_of(self.name) and not self.is_saved
        return (self.name, self.options) if lasting else None

    def table(self) -> Any:
        if self.is_saved:
            raise BayesregError(f"{self.name} is a saved fit, not a table, so it takes no FORMULA.")
        if self.path and self.path.is_file() and has_lines(self.path):
            console.rows_are_lines()
        return self.path or br.datasets.allergy()

    def model(self, formula: str | None, modelling: Modelling) -> br.Model:
        if formula is None:
            return self._saved(modelling).model
        return _model(formula, self.table(), self.options, modelling)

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
            saved = [self, *(replace(self, name=name, path=path_of(name)) for name in others)]
            return {each.name: each._saved(*variants.values(), sampling) for each in saved}
        formulas = list(dict.fromkeys(others))
        if pieces := [each for each in formulas if "~" not in each.strip("~ ")]:
            raise BayesregError(f"{pieces[0]!r} is not a whole formula. {QUOTE_IT}")
        if len(formulas) * len(variants) < 2:
            raise BayesregError(
                "Give two or more formulas to compare, or repeat --prior or --errors."
            )
        data, reading = self._common_rows(formulas, next(iter(variants.values())).weights)
        fits = {}
        for formula, (label, modelling) in product(formulas, variants.items()):
            model = _model(formula, data, reading, modelling)
            fits[_named(formula * (len(formulas) > 1), label)] = model.fit(**sampling.given())
        return fits

    def _common_rows(self, texts: Sequence[str], weights: str | None) -> tuple[Any, dict[str, Any]]:
        """Data from which every formula drops the same rows, and the options to read it with."""
        table = self.table()
        if self.is_example or files.worth_streaming(table):
            return table, self.options
        formulas = [parse_for(text, table, weights, self.options) for text in texts]
        used = [[*each.variables, *filter(None, [weights])] for each in formulas]
        frame = files.read_table(table, columns=[*chain(*used)], line_numbers=True, **self.options)
        dayfirst = self.reading.dayfirst
        missing = np.array(
            [
                select(frame, names, f.labels, dates=dict.fromkeys(f.dates, dayfirst)).missing()
                for f, names in zip(formulas, used, strict=True)
            ]
        )
        if (missing == (incomplete := missing.any(axis=0))).all():
            return table, self.options
        if incomplete.all():
            raise BayesregError("No row is complete for all these formulas. Compare fewer.")
        warn(
            "The formulas lack values in different rows, so they are compared on the "
            f"{(~incomplete).sum():,} rows that are complete for all of them."
        )
        # Emptied and not removed, so that each model tells which rows it dropped.
        return frame[~incomplete].reindex(frame.index), {"dayfirst": dayfirst}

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
    path = path_of(name)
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
    if name in NAMED_PRIORS:
        prior: br.Prior = getattr(br.Prior, name.replace("-", "_"))()
        return prior
    try:
        return priors.decode(tomllib.loads(path_of(name).read_text("utf-8-sig")))
    except BayesregError as error:
        raise BayesregError(f"In {name}: {error}") from None
    except (ValueError, RecursionError) as error:  # also endless digits, or endless brackets
        raise BayesregError(f"{name} is not valid TOML: {error}.") from None


def variants(
    names: Sequence[str], errors: Sequence[str], weights: str | None, df: float | None
) -> dict[str, Modelling]:
    """Each prior with each kind of errors, named by whatever sets it apart."""
    found = {}
    unstated: Sequence[str | None] = [None]
    for prior, kind in product(names or unstated, errors or unstated):
        label = _named(
            (f"{prior} prior" if len(names) > 1 else ""),
            (f"{kind} errors" if len(errors) > 1 else ""),
        )
        own_df = None if kind == "normal" and "t" in errors else df
        found[label] = Modelling(prior, weights, kind, own_df)
    return found


def _model(formula: str, data: Any, reading: Mapping[str, Any], modelling: Modelling) -> br.Model:
    return br.Model(
        formula,
        data,
        prior=prior_named(modelling.prior or "default"),
        weights=modelling.weights,
        errors=_errors(modelling),
        reading=reading,
    )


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
        status = os.fstat(sys.stdin.fileno()) if name == STANDARD_STREAM else path_of(name).stat()
    except OSError:
        return None
    return status.st_dev, status.st_ino
