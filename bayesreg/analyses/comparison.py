"""Comparing fits: by leave-one-out prediction, and by evidence where that is comparable."""

import hashlib
from collections.abc import Mapping

import numpy as np
import pandas as pd

from bayesreg.analyses import evidence, model_odds
from bayesreg.analyses.leave_one_out import density_scale
from bayesreg.arrays import Array
from bayesreg.data.design import Design
from bayesreg.display import Table, number
from bayesreg.engines.problem import Problem
from bayesreg.errors import BayesregError, listing

_SMALL_GAP = 4  # in elpd: below it, no measure of the difference's error is reliable
_SURE = 0.975
_BOOTSTRAPS = 4000
_ROWS_DRAWN = 200  # the sum over any smaller rows is as good as Normal


def require_same_data(designs: Mapping[str, Design]) -> None:
    (first, reference), *others = designs.items()
    for name, design in others:
        pair = f"{first!r} and {name!r}"
        if design.n != reference.n or _different_drops(reference, design):
            raise BayesregError(
                f"{pair} were fitted to different rows ({reference.n:,} and {design.n:,} of them). "
                "Drop the rows with missing values first, and fit each model to the same rows."
            )
        if _fingerprint(design) != _fingerprint(reference):
            raise BayesregError(
                f"{pair} do not have the same response values in the same rows, so they cannot be "
                "compared. To transform the response, do it in the formula: log(y) ~ x."
            )
        left_sides = {each.formula.response.label for each in (reference, design)}
        if len(left_sides) > 1 and not (reference.has_density and design.has_density):
            raise BayesregError(
                f"{pair} cannot be put on one scale: {listing(left_sides)} are not smooth "
                "one-to-one functions of each other on this data."
            )


def compare(problems: Mapping[str, Problem], pointwise: Mapping[str, pd.DataFrame]) -> Table:
    """`pointwise` holds each fit's leave-one-out scores by row."""
    elpd = pd.DataFrame({name: each["elpd"].to_numpy() for name, each in pointwise.items()})
    odds = model_odds.odds(problems)
    table = _totals(elpd).assign(log_evidence=odds.log_evidence, probability=odds.probability)
    table = Table(table.sort_values("elpd", ascending=False, kind="stable"))

    alone = _rows_left_to_a_default(problems, pointwise)
    prediction, leaders = _by_prediction(elpd[~alone])
    approximate = listing(name for name, each in problems.items() if not each.exact)
    table.noting(prediction, *_by_evidence(table, leaders, odds.by_default_test), odds.remark)
    if alone.any():
        labels = next(iter(pointwise.values())).index[alone]
        table.noting(
            f"The verdict on prediction leaves out the rows {listing(labels)}. Each alone sets a "
            "coefficient, so its elpd shows only how wide the default prior is."
        )
    return table.noting(
        _scale(problems), f"The elpd of {approximate} is estimated by PSIS." if approximate else ""
    )


def _totals(elpd: pd.DataFrame) -> pd.DataFrame:
    gaps = elpd.sub(elpd[elpd.sum().idxmax()], axis=0)
    return pd.DataFrame(
        {
            "elpd": elpd.sum(),
            "se": np.sqrt(len(elpd) * elpd.var(ddof=0)),
            "elpd_diff": gaps.sum(),
            "dse": np.sqrt(len(gaps) * gaps.var(ddof=0)),
        }
    )


def _rows_left_to_a_default(
    problems: Mapping[str, Problem], pointwise: Mapping[str, pd.DataFrame]
) -> Array:
    """Such as the one row of a level, which the other rows cannot predict."""
    alone = np.zeros(len(next(iter(pointwise.values()))), dtype=bool)
    for name, problem in problems.items():
        if problem.exact and problem.prior.is_default.any() and problem.system.full_rank:
            alone |= pointwise[name]["leverage"].to_numpy() > 0.9995
    return alone if (~alone).sum() > 1 else np.zeros_like(alone)


def _clearly_worse(gaps: Array) -> bool:
    """Whether these rows' losses add up to 4, and stay a loss in a Bayesian bootstrap of the rows.

    A standard error would not do: one huge loss makes it as large as the total.
    """
    if gaps.sum() > -_SMALL_GAP:
        return False
    rng, by_size = np.random.default_rng(0), gaps[np.argsort(-np.abs(gaps), kind="stable")]
    large, rest = by_size[:_ROWS_DRAWN], by_size[_ROWS_DRAWN:]
    totals = rng.standard_exponential((_BOOTSTRAPS, len(large))) @ large
    totals += rng.normal(rest.sum(), np.linalg.norm(rest), _BOOTSTRAPS)
    return bool((totals < 0).mean() > _SURE)


def _by_prediction(elpd: pd.DataFrame) -> tuple[str, list[str]]:
    """The verdict, and the best model followed by those that are not clearly worse."""
    totals = _totals(elpd).sort_values("elpd", ascending=False, kind="stable")
    best, *others = totals.index
    close = [name for name in others if not _clearly_worse((elpd[name] - elpd[best]).to_numpy())]
    if close:
        alike = f"{listing([best, *close[:-1]])} and {close[-1]}"
        return f"By leave-one-out prediction, {alike} cannot be told apart.", [best, *close]
    gap, error = -totals["elpd_diff"].iloc[1], totals["dse"].iloc[1]
    sentence = f"{best} predicts best, by {number(gap, 3)} ± {number(error, 2)} in elpd."
    if gap < 2 * error:
        sentence += " A few rows make that lead's size uncertain, but not its sign."
    return sentence, [best]


def _by_evidence(table: pd.DataFrame, leaders: list[str], by_default_test: bool) -> list[str]:
    if table["probability"].isna().any():
        return []
    (first, most), (second, less) = table["probability"].nlargest(2).items()
    grade = evidence.strength(np.log(most) - np.log(max(less, 1e-300)))
    if grade == "weak":
        return [f"By the evidence, {first} and {second} cannot be told apart."]
    lines = [f"There is {grade} evidence for {first}, taking equal odds beforehand."]
    disagree = first != leaders[0] or (second in leaders and grade != "positive")
    if disagree and not by_default_test:
        lines.append(
            "The two answer different questions. The evidence scores predictions made from the "
            "prior alone, so it penalises a wide prior however well the model fits (Lindley's "
            "paradox). Leave-one-out scores predictions made after seeing the other rows. Under "
            "vague priors, go by leave-one-out."
        )
    elif first not in leaders:
        lines.append("The two disagree. Look with check() for an outlier or another misfit.")
    return lines


def _scale(problems: Mapping[str, Problem]) -> str:
    each = list(problems.values())
    if all(problem.design.formula.response.operation == "column" for problem in each):
        return ""
    return f"The elpd and the evidence are on the scale of {density_scale(each[0])}."


def _different_drops(first: Design, second: Design) -> bool:
    if first.streamed or second.streamed or not (first.dropped and second.dropped):
        return False
    return list(first.rows().columns.dropped) != list(second.rows().columns.dropped)


def _fingerprint(design: Design) -> bytes:
    digest = hashlib.blake2b()
    for table in design.source.tables():
        digest.update(np.asarray(table.values[design.formula.response_column]).tobytes())
    return digest.digest()
