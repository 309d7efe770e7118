"""Comparing fits: by leave-one-out prediction, and by evidence where that is comparable."""

import hashlib
import operator
from collections.abc import Mapping
from functools import reduce

import numpy as np
import pandas as pd
from scipy.special import softmax

from bayesreg.analyses import evidence
from bayesreg.analyses.leave_one_out import log_jacobian
from bayesreg.arrays import Array, blocks
from bayesreg.data.coding import INTERCEPT
from bayesreg.data.design import Design
from bayesreg.data.reduction import Reduction, System, triangle
from bayesreg.display import Table, number
from bayesreg.engines.exact import Exact
from bayesreg.engines.problem import Problem
from bayesreg.errors import BayesregError, listing
from bayesreg.priors.resolved import ResolvedPrior
from bayesreg.priors.stated import Prior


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


def compare(problems: Mapping[str, Problem], pointwise: Mapping[str, Array]) -> Table:
    """`pointwise` holds each fit's elpd by row."""
    elpd = pd.DataFrame(dict(pointwise))
    gaps = elpd.sub(elpd[elpd.sum().idxmax()], axis=0)
    log_evidence, probability, remark = _evidence(problems)
    table = Table(
        {
            "elpd": elpd.sum(),
            "se": np.sqrt(len(elpd) * elpd.var(ddof=0)),
            "elpd_diff": gaps.sum(),
            "dse": np.sqrt(len(gaps) * gaps.var(ddof=0)),
            "log_evidence": log_evidence,
            "probability": probability,
        }
    )
    table = Table(table.sort_values("elpd", ascending=False, kind="stable"))
    approximate = listing(name for name, each in problems.items() if not each.exact)
    estimated = f"The elpd of {approximate} is estimated by PSIS." if approximate else ""
    return table.noting(
        *_verdict(table, by_default=all(map(_has_defaults, problems.values()))), remark, estimated
    )


def _verdict(table: pd.DataFrame, *, by_default: bool) -> list[str]:
    best, others = table.index[0], table.iloc[1:]
    # A difference under 4 is small whatever its standard error, which is unreliable there.
    close = others.index[-others["elpd_diff"] < np.maximum(4, 2 * others["dse"])]
    if len(close):
        lines = [
            f"By leave-one-out prediction, {listing([best, *close[:-1]])} and {close[-1]} cannot "
            "be told apart."
        ]
    else:
        gap, error = -others["elpd_diff"].iloc[0], others["dse"].iloc[0]
        lines = [f"{best} predicts best, by {number(gap, 3)} ± {number(error, 2)} in elpd."]
    if table["probability"].isna().any():
        return lines
    first, second = table["probability"].nlargest(2).items()
    grade = evidence.strength(np.log(first[1]) - np.log(max(second[1], 1e-300)))
    if grade == "weak":
        return [*lines, f"By the evidence, {first[0]} and {second[0]} cannot be told apart."]
    lines.append(f"There is {grade} evidence for {first[0]}, taking equal odds beforehand.")
    if first[0] != best or (second[0] in close and grade != "positive" and not by_default):
        lines.append(
            "The two answer different questions. The evidence scores predictions made from the "
            "prior alone, so it penalises a wide prior however well the model fits (Lindley's "
            "paradox). Leave-one-out scores predictions made after seeing the other rows. Under "
            "vague priors, go by leave-one-out."
        )
    return lines


def _evidence(problems: Mapping[str, Problem]) -> tuple[Array, Array, str]:
    """Each model's log evidence and probability, NaN where undefined, and what to say of them."""
    each = list(problems.values())
    own = np.array(
        [evidence.log_evidence(p) if p.exact and p.prior.proper else np.nan for p in each]
    )

    def left_out(reason: str) -> tuple[Array, Array, str]:
        return own, np.full(len(own), np.nan), f"Model probabilities are left out: {reason}"

    for name, problem in problems.items():
        if obstacle := problem.obstacle("exact"):
            return left_out(f"{name} has {obstacle}, so no exact evidence.")
    for name, problem in problems.items():
        if not problem.prior.proper and not _share_improper_parts(each):
            parts = evidence.improper_parts(problem)
            return left_out(f"{name} has an improper prior on {parts}, so no evidence.")

    # A default is scaled to its own model, so between different models it needs conditioning.
    with_defaults = list(filter(_has_defaults, each))
    one_statement = all((p.stated or Prior()) == (each[0].stated or Prior()) for p in each)
    rivals = each if one_statement and with_defaults else with_defaults
    if all(_same_columns(p.design, rivals[0].design) for p in rivals[1:]):
        remark = "Each evidence is undefined, but not their ratios: the improper parts are shared."
        logs = [p.normal_twin.log_evidence + np.sum(log_jacobian(p)) for p in each]
        return own, softmax(logs), remark if np.isnan(own).any() else ""

    largest = max(problems, key=lambda name: len(problems[name].design.names))
    unlike = "default priors, each scaled to its own model, give evidence that is not comparable"
    if not one_statement or not problems[largest].prior.normal.all():
        return left_out(f"{unlike}. Give all the models one proper Prior, or state each in full.")
    conditioned = np.array([_conditioned_evidence(p, problems[largest]) for p in each])
    if np.isnan(conditioned).any():
        return left_out(
            f"{unlike}, and these models are not nested in one whose prior could serve for all. "
            "State the priors to get probabilities."
        )
    remark = f"The evidence uses the prior of {largest}, conditioned on each smaller model."
    return conditioned, softmax(conditioned), remark


def _has_defaults(problem: Problem) -> bool:
    return not problem.prior.defaults.isdisjoint(problem.prior.names)


def _share_improper_parts(problems: list[Problem]) -> bool:
    """Whether all leave just the intercept or σ² improper, and in the same way, as g-priors do."""

    def parts(problem: Problem) -> tuple[object, ...]:
        prior, left_side = problem.prior, problem.design.formula.response
        flat = tuple(np.array(prior.names)[prior.flat])
        return flat, prior.variance.proper or prior.variance, left_side

    first, *others = map(parts, problems)
    return first[0] in ((), (INTERCEPT,)) and all(each == first for each in others)


def _same_columns(first: Design, second: Design) -> bool:
    return np.array_equal(first.reduction.factor, second.reduction.factor) and (
        first.formula.intercept == second.formula.intercept
    )


def _conditioned_evidence(small: Problem, large: Problem) -> float:
    """The evidence of `small` under the prior of `large`, restricted to it; NaN if not nested."""
    if small is large:
        return evidence.log_evidence(large)
    if (directions := _embedding(small.design, large.design)) is None:
        return np.nan
    mean, root, variance = large.prior.restricted(directions)
    prior = ResolvedPrior(
        small.prior.names, mean, root, np.full(len(mean), True), 0 * mean, variance
    )
    return Exact.of(small.system, prior).log_evidence + float(np.sum(log_jacobian(small)))


def _embedding(small: Design, large: Design) -> Array | None:
    """Each column of `small` as a combination of those of `large`, however the two are coded."""
    if small.streamed or large.streamed or not (small.system.full_rank and large.system.full_rank):
        return None
    inner, outer = small.rows("Comparing"), large.rows("Comparing")
    if not (
        np.array_equal(inner.target, outer.target) and np.array_equal(inner.weights, outer.weights)
    ):
        return None
    p, q = len(large.names), len(small.names)

    def reduced(part: slice) -> Reduction:
        ones = np.ones(part.stop - part.start)
        return Reduction.of(np.column_stack([ones, outer.take(part).X, inner.take(part).X]), None)

    factor = reduce(operator.or_, map(reduced, blocks(small.n, p + q, at_least=8 * (p + q)))).factor
    both = triangle(factor[:, 1:].copy())
    fits = [System.of(both[:, [*range(p), p + j]], small.n, 0) for j in range(q)]
    return None if any(fit.rss for fit in fits) else np.array([fit.coefficients for fit in fits])


def _different_drops(first: Design, second: Design) -> bool:
    if first.streamed or second.streamed or not (first.dropped and second.dropped):
        return False
    return list(first.rows().columns.dropped) != list(second.rows().columns.dropped)


def _fingerprint(design: Design) -> bytes:
    digest = hashlib.blake2b()
    for table in design.source.tables():
        digest.update(np.ascontiguousarray(table.values[design.formula.response_column]).data)
    return digest.digest()
