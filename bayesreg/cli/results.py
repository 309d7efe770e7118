"""Each command's result in its two forms: text for people, and JSON for programs."""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from bayesreg.analyses import remarks
from bayesreg.averaging import Average
from bayesreg.cli import console
from bayesreg.data.coding import level_label
from bayesreg.display import Part, Table, as_text
from bayesreg.errors import BayesregError, listing
from bayesreg.fit import Fit, compare

if TYPE_CHECKING:
    from bayesreg.analyses.validation import Validation

_BESIDE = {"estimate": "ols", "std_error": "ols_se", "lower": "ols_lower", "upper": "ols_upper"}


@dataclass(frozen=True)
class Result:
    parts: Sequence[Part]
    data: dict[str, Any]

    def show(self, as_json: bool) -> None:
        if as_json:
            data = _plain(self.data | {"warnings": console.warned})
            console.write(json.dumps(data, indent=2, allow_nan=False))
            return
        # Each warning is read once: a terminal has shown it already, but a file should hold it.
        seen = set(console.warned if console.warnings_are_in_view() else ())
        said: list[Part] = []
        for part in self.parts:
            if not isinstance(part, str):
                said.append(part)
            elif (bare := console.worded(part).removeprefix("Warning: ")) not in seen:
                said.append(console.worded(part))
                seen |= {bare}.intersection(console.warned)
        console.write(as_text(said))


def of_fit(fit: Fit, prob: float, *, classical: bool = False) -> Result:
    summary, model = fit.summary(prob), fit.model
    data = {"formula": model.formula, "n": model.n, "dropped": fit.problem.design.dropped}
    data |= {"method": fit.method, "seed": fit.seed, "prob": prob, "summary": summary}
    data["reading"] = fit.problem.design.reading.sentences() if fit.problem.design.reading else []
    if isinstance(fit, Average):
        data |= {"inclusion": fit.inclusion.to_dict(), "models": fit.models()}
        return Result(_with_summary(fit, summary), data)

    priors = model.prior.parts()
    data |= {"prior": model.prior.table()["prior"].to_dict(), "least_squares": None}
    try:
        ols = model.ols()
        estimates = ols.coefficients(prob)[list(_BESIDE)].set_axis(fit.problem.labels)
    except BayesregError as error:
        why = f"Least squares is left out. {error}"
        return Result([*_with_summary(fit, summary, why), "", *priors], data | {"notes": [why]})
    estimates.loc["sigma", "estimate"] = ols.sigma
    verdict = remarks.against_least_squares(fit.problem)
    parts = _with_summary(fit, *_side_by_side(summary, estimates), verdict)
    return Result(
        [*parts, "", *priors, *(["", *ols.summary(prob).parts()] if classical else ())],
        data | {"least_squares": estimates, "notes": [verdict]},
    )


def of_validation(validation: "Validation") -> Result:
    table = validation.table
    data = {
        "ok": validation.ok,
        "verdict": validation.verdict,
        "faults": validation.faults,
        "notes": validation.notes,
        "seed": validation.seed,
        "table": {name: table.loc[name] for name in table.index.unique(0)},
        "diagnostics": validation.diagnostics,
    }
    return Result(validation.parts(), data)


def of_validations(validations: Mapping[str, "Validation"], prior: str) -> Result:
    parts: list[Part] = []
    for name, validation in validations.items():
        title, *rest = validation.parts()
        parts += [f"{name}: {title}, under the {prior} prior", *rest, ""]
    failed = [name for name, validation in validations.items() if not validation.ok]
    verdict = f"FAILED for {listing(failed)}" if failed else f"OK for {' and '.join(validations)}"
    models = {name: of_validation(each).data for name, each in validations.items()}
    return Result([*parts, f"Overall: {verdict}."], {"ok": not failed, "models": models})


def of_comparison(fits: Mapping[str, Fit]) -> Result:
    table = compare(fits)
    n = next(iter(fits.values())).model.n
    title = f"Comparison of {len(fits)} models, on {n:,} rows"
    said = dict.fromkeys(
        each for fit in fits.values() for each in remarks.on_the_rows(fit.problem.design)
    )
    return Result([title, table, *said], {"n": n, "comparison": table, "notes": table.notes})


def of_predictions(table: Table, prob: float) -> Result:
    data = {"scale": table.attrs["scale"], "prob": prob, "predictions": table.to_dict("records")}
    shown = table.copy()
    for name in table.attrs["predictors"]:  # as given, not cut to four digits
        shown[name] = table[name].map(level_label, na_action="ignore")
    return Result([Table(shown).noting(*map(console.with_flags, table.notes))], data)


def _with_summary(fit: Fit, *summary: Part) -> list[Part]:
    """The fit's own printout, with these parts in place of its last table, the summary."""
    parts = fit.parts()
    place = max(k for k, part in enumerate(parts) if isinstance(part, pd.DataFrame))
    return [*parts[:place], *summary, *parts[place + 1 :]]


def _side_by_side(summary: Table, estimates: pd.DataFrame) -> list[Part]:
    """The posterior beside least squares. A sampler's diagnostics would not fit on those lines."""
    posterior, diagnostics = summary.loc[:, :"median"], summary.loc[:, "median":].iloc[:, 1:]
    table = Table(posterior.join(estimates.rename(columns=_BESIDE))).noting(
        *summary.notes,
        "Under ols stand the least squares estimate, its standard error and its confidence limits.",
    )
    return [table] if diagnostics.empty else [table, diagnostics]


def _plain(value: Any) -> Any:
    """What strict JSON can hold. A number that is undefined or infinite becomes null."""
    match value:
        case pd.DataFrame():
            return _plain(value.to_dict("index"))
        case Mapping():
            return {str(key): _plain(each) for key, each in value.items()}
        case list() | tuple():
            return list(map(_plain, value))
        case np.generic():
            return _plain(value.item())
        case float() if not math.isfinite(value):
            return None
    return value
