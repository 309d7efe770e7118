"""A least squares fit written out step by step, for checking by hand.

The values come from the stable fit, and not from the textbook formulas that stand beside them.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from bayesreg.analyses.classical.line import bracketed
from bayesreg.display import Part, Printable, Table, number
from bayesreg.errors import unknown_name

if TYPE_CHECKING:
    from bayesreg.analyses.classical.least_squares import LeastSquares

_DIGITS = 8  # enough to survive the subtraction in S_xx, for data such as a course sets
_NAME = re.compile(r"\{(.+?)\}")


@dataclass(frozen=True, eq=False, repr=False)
class Working(Printable):
    """The steps as printed, and each quantity by name, as in `working["S_xx"]`."""

    steps: list[Part]
    values: dict[str, float] = field(default_factory=dict)

    def __getitem__(self, name: str) -> float:
        if name not in self.values:
            raise unknown_name("quantity", name, self.values, owner="The working")
        return self.values[name]

    def parts(self) -> list[Part]:
        return self.steps

    def give(self, values: Mapping[str, float]) -> None:
        self.values.update({name: float(value) for name, value in values.items()})
        self.steps.append(", ".join(f"{k} = {number(v, _DIGITS)}" for k, v in values.items()))

    def derive(self, name: str, formula: str, value: float) -> None:
        """`formula` has the names of earlier quantities in braces."""
        symbols = _NAME.sub(r"\1", formula)
        numbers = _NAME.sub(lambda match: bracketed(self.values[match[1]], _DIGITS), formula)
        self.values[name] = float(value)
        self.steps.append(
            " = ".join(dict.fromkeys([name, symbols, numbers, number(value, _DIGITS)]))
        )


def working(fit: "LeastSquares") -> Working:
    design, formula = fit.design, fit.design.formula
    sheet = Working([f"Least squares by hand, for {formula.text}"])
    if design.weights_column:
        sheet.steps.append("Each term of every sum is multiplied by its row's weight w.")
    if formula.offsets:
        sheet.steps.append("y is the left side less the offset.")
    if len(design.names) != 1 + formula.intercept:
        _matrices(sheet, fit)
    elif formula.intercept:
        _simple(sheet, fit)
    else:
        _through_origin(sheet, fit)
    _t_tests(sheet, fit)
    return sheet


def _simple(sheet: Working, fit: "LeastSquares") -> None:
    factor, table = fit.design.reduction.factor, fit.coefficients()
    sums, centred = factor.T @ factor, factor[1:].T @ factor[1:]
    n = "Σw" if fit.design.weights_column else "n"
    sheet.give({"n": fit.design.n, n: sums[0, 0], "Σx": sums[0, 1], "Σy": sums[0, 2]})
    sheet.give({"Σx²": sums[1, 1], "Σxy": sums[1, 2], "Σy²": sums[2, 2]})
    sheet.derive("mean_x", f"{{Σx}} / {{{n}}}", sums[0, 1] / sums[0, 0])
    sheet.derive("mean_y", f"{{Σy}} / {{{n}}}", sums[0, 2] / sums[0, 0])
    sheet.derive("S_xx", f"{{Σx²}} − ({{Σx}})² / {{{n}}}", centred[1, 1])
    sheet.derive("S_xy", f"{{Σxy}} − {{Σx}} × {{Σy}} / {{{n}}}", centred[1, 2])
    sheet.derive("S_yy", f"{{Σy²}} − ({{Σy}})² / {{{n}}}", centred[2, 2])
    (b0, b1), (se0, se1) = table["estimate"], table["std_error"]
    sheet.derive("b1", "{S_xy} / {S_xx}", b1)
    sheet.derive("b0", "{mean_y} − {b1} × {mean_x}", b0)
    _variance(sheet, fit, "{S_yy} − {b1} × {S_xy}")
    sheet.derive("se(b0)", f"√({{s²}} × (1 / {{{n}}} + {{mean_x}}² / {{S_xx}}))", se0)
    sheet.derive("se(b1)", "√({s²} / {S_xx})", se1)


def _through_origin(sheet: Working, fit: "LeastSquares") -> None:
    factor, slope = fit.design.reduction.factor, fit.coefficients().iloc[0]
    sums = factor.T @ factor
    sheet.give({"n": fit.design.n, "Σx²": sums[1, 1], "Σxy": sums[1, 2], "Σy²": sums[2, 2]})
    sheet.derive("b1", "{Σxy} / {Σx²}", slope["estimate"])
    _variance(sheet, fit, "{Σy²} − {b1} × {Σxy}")
    sheet.derive("se(b1)", "√({s²} / {Σx²})", slope["std_error"])


def _matrices(sheet: Working, fit: "LeastSquares") -> None:
    system, names, table = fit.design.system, list(fit.design.names), fit.coefficients()
    C, v, indices = system.inverse @ system.inverse.T, system.R.T @ system.r, _indices(fit)
    sheet.steps.extend(["X'X:", Table(system.R.T @ system.R, names, names)])
    sheet.steps.extend(["Its inverse, C:", Table(C, names, names), "v = X'y, and b = Cv:"])
    sheet.give({f"v{j}": value for j, value in zip(indices, v, strict=True)})
    for j, row, estimate in zip(indices, C, table["estimate"], strict=True):
        sheet.values.update({f"C{j},{k}": float(c) for k, c in zip(indices, row, strict=True)})
        sheet.derive(f"b{j}", " + ".join(f"{{C{j},{k}}} × {{v{k}}}" for k in indices), estimate)
    sheet.give({"n": fit.design.n, "Σy²": system.r @ system.r + system.rss})
    _variance(sheet, fit, "{Σy²}" + "".join(f" − {{b{j}}} × {{v{j}}}" for j in indices))
    for j, error in zip(indices, table["std_error"], strict=True):
        sheet.derive(f"se(b{j})", f"√({{s²}} × {{C{j},{j}}})", error)


def _variance(sheet: Working, fit: "LeastSquares", rss: str) -> None:
    sheet.derive("RSS", rss, fit.rss)
    sheet.derive("s²", f"{{RSS}} / ({{n}} − {len(fit.design.names)})", fit.sigma**2)


def _t_tests(sheet: Working, fit: "LeastSquares") -> None:
    for j, (t, p) in zip(_indices(fit), fit.coefficients()[["t", "p"]].to_numpy(), strict=True):
        if not np.isnan(t):
            sheet.derive(f"t{j}", f"{{b{j}}} / {{se(b{j})}}", t)
            sheet.derive(f"p{j}", f"2 × P(T({fit.df}) > |{{t{j}}}|)", p)


def _indices(fit: "LeastSquares") -> range:
    """The coefficients' numbers: slopes count from 1, with or without an intercept."""
    first = int(not fit.design.formula.intercept)
    return range(first, first + len(fit.design.names))
