"""A fit seen along one predictor, with the others held still: the numbers behind a line plot."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from bayesreg import arguments
from bayesreg.arrays import Array
from bayesreg.data.coding import level_label
from bayesreg.data.columns import Columns
from bayesreg.data.dates import as_times
from bayesreg.data.design import Design
from bayesreg.data.rows import Rows
from bayesreg.errors import BayesregError, listing, unknown_name
from bayesreg.fit import Fit
from bayesreg.plot.canvas import COLOURS, thinning
from bayesreg.plot.sample import Sample, centre

_MOST_WIDE_BANDS = 3
_BANDS = ["line", "line_lower", "line_upper", "lower", "upper"]


@dataclass(frozen=True)
class View:
    """`sample` holds the rows to draw, and `held` a value for each column that does not vary."""

    fit: Fit
    sample: Sample
    predictor: str
    by: str | None
    held: Mapping[str, Any]
    original_scale: bool

    @classmethod
    def of(
        cls,
        fit: Fit,
        predictor: str | None,
        by: str | bool,
        at: Mapping[str, Any],
        original_scale: bool,
    ) -> "View":
        formula, sample = fit.problem.design.formula, Sample.of(fit)
        if not formula.predictors:
            raise BayesregError(f"{formula.text} has no predictor to draw a line against.")
        for name in (predictor, by, *at):
            if name not in (*formula.predictors, None, True, False):
                raise unknown_name("predictor", name, formula.predictors)
        data = sample.data
        in_terms = (name for factor in formula.factors for name in factor.variables)
        free = [name for name in dict.fromkeys(in_terms) if name not in at and name != by]
        predictor = predictor or min(
            free or formula.predictors, key=lambda name: _is_grouping(data[name])
        )
        few = (n for n in free if n != predictor and data[n].nunique() <= len(COLOURS))
        group = next((n for n in few if _is_grouping(data[n])), None) if by is True else by or None
        if predictor == group or {predictor, group}.intersection(at):
            raise BayesregError("predictor=, by= and at= must name different predictors.")
        if group and (levels := data[group].nunique()) > len(COLOURS):
            raise BayesregError(
                f"{group} has {levels:,} values, and colour tells {len(COLOURS)} apart. Put it on "
                f"the axis, or pick one value with at=."
            )
        still = data.columns.difference([formula.response_column, predictor, group], sort=False)
        held = {
            name: sample.typical(name) if at.get(name) is None else _asked(data[name], at[name])
            for name in still
        }
        transformed = formula.response.operation != "column"
        return cls(fit, sample, predictor, group, held, original_scale and transformed)

    @property
    def design(self) -> Design:
        return self.fit.problem.design

    @property
    def data(self) -> pd.DataFrame:
        return self.sample.data

    @property
    def thinned(self) -> bool:
        return len(self.data) < self.design.n

    @property
    def held_predictors(self) -> list[str]:
        """If there are any, the points are partial residuals."""
        return [name for name in self.held if name in self.design.formula.predictors]

    @property
    def crowded(self) -> bool:
        """Whether the groups' bands for a new observation would bury each other."""
        return not self.levels and len(self.groups()) > _MOST_WIDE_BANDS

    @property
    def response(self) -> str:
        formula = self.design.formula
        return formula.response_column if self.original_scale else formula.response.label

    @cached_property
    def levels(self) -> list[Any] | None:
        """The predictor's levels, if it is a category."""
        x = self.data[self.predictor]
        return _values(x) if x.dtype == "category" else None

    def groups(self) -> dict[Any, Array]:
        """Which rows belong to each level of `by`, or all of them under None."""
        if self.by is None:
            return {None: np.ones(len(self.data), dtype=bool)}
        column = self.data[self.by]
        return {level: (column == level).to_numpy() for level in _values(column)}

    def grid(self, rows: Array) -> Array:
        """Values of the predictor that span these rows."""
        x = self.data[self.predictor][rows]
        if self.levels:
            return np.array(_values(x), dtype=object)
        # Observed values follow a curve where the data is dense, and even steps where it is not.
        seen = np.unique(np.quantile(x, np.linspace(0, 1, 41), method="nearest"))
        coding = self.design.coding
        if any(self.predictor in f.variables and coding.levels(f) for f in coding.formula.factors):
            return seen  # a category is made from it, which a value in between may not belong to
        return np.union1d(seen, seen[0] + (seen[-1] - seen[0]) * np.linspace(0, 1, 60)[:-1])

    def bands(self, grid: Array, group: Any, prob: float) -> pd.DataFrame:
        """`_BANDS` at each value of `grid`."""
        new = pd.DataFrame({**self.held, self.predictor: grid})
        if self.by:
            new[self.by] = group
        labels = new.select_dtypes(exclude=["number", "datetime"]).columns
        table = self.fit.predict(
            new.astype(dict.fromkeys(labels, "category")), prob, original_scale=self.original_scale
        )
        bands = pd.DataFrame(table.to_numpy()[:, :5], grid, _BANDS)
        # With very few rows the line has no mean, but it still has a middle.
        return bands.fillna({"line": (bands["line_lower"] + bands["line_upper"]) / 2})

    @cached_property
    def heights(self) -> Array:
        """Each row's response, moved along the fitted model to the held values."""
        real, moved = self._rows(self.data), self._rows(self.data.assign(**self.held))
        y: Array = real.y + (moved.X - real.X) @ centre(self.fit) + (moved.offset - real.offset)
        if not self.original_scale:
            return y
        coding = self.design.coding
        return coding.formula.response.invert(y, moved.columns.values, coding.state)

    def remarks(self) -> list[str]:
        values = {name: self.held[name] for name in self.held_predictors}
        held = listing(
            (f"{name} = {f'{x:.4g}' if isinstance(x, float) else x}" for name, x in values.items()),
            most=4,
        )
        return [
            (f"At {held}; the points are partial residuals, adjusted to match." if held else ""),
            (f"{thinning(self.design.n)}." if self.thinned else ""),
        ]

    def _rows(self, frame: pd.DataFrame) -> Rows:
        values = {
            name: each.to_numpy() if each.dtype.kind in "fmM" else pd.Categorical(each)
            for name, each in frame.items()
        }
        return Rows(Columns(values, frame.index), self.design.coding, None)


def _is_grouping(column: pd.Series) -> bool:
    return bool(column.dtype == "category" or column.isin([0, 1]).all())


def _values(column: pd.Series) -> list[Any]:
    return list(column.drop_duplicates().sort_values())


def _asked(column: pd.Series, asked: Any) -> Any:
    if column.dtype.kind in "mM":
        return as_times(str(column.name), [asked], dayfirst=None)[0]
    if column.dtype != "category":
        return arguments.finite(f"at[{column.name!r}]", asked)
    known = column.cat.categories
    if asked not in known:
        raise unknown_name("level", asked, map(level_label, known), owner=str(column.name))
    return known[known.get_loc(asked)]
