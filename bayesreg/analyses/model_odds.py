"""Each model's posterior probability, where their evidence can be put on one footing."""

import operator
from collections.abc import Mapping
from functools import reduce
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from bayesreg.analyses import evidence
from bayesreg.analyses.bayes_factors import SUPERSEDED_PRIOR
from bayesreg.analyses.default_tests import DefaultTest
from bayesreg.analyses.leave_one_out import log_jacobian
from bayesreg.arrays import Array, blocks
from bayesreg.data.coding import INTERCEPT
from bayesreg.data.design import Design
from bayesreg.data.reduction import Reduction, System, triangle
from bayesreg.engines.exact import Exact
from bayesreg.engines.problem import Problem
from bayesreg.priors.resolved import ResolvedPrior
from bayesreg.priors.stated import Prior


class Odds(NamedTuple):
    """By model, with NaN for what is undefined. The remark says which priors were used."""

    log_evidence: Array
    probability: Array
    remark: str
    by_default_test: bool = False


def odds(problems: Mapping[str, Problem]) -> Odds:
    each = list(problems.values())
    for name, problem in problems.items():
        if obstacle := problem.obstacle("exact"):
            return _left_out(each, f"{name} has {obstacle}, so no exact evidence.")

    # A default's width is arbitrary, so it must not be what sets two models apart.
    has_defaults = any(problem.prior.is_default.any() for problem in each)
    if has_defaults and not all(_same_columns(p.design, each[0].design) for p in each[1:]):
        return _by_tests(problems)

    for name, problem in problems.items():
        if not problem.prior.proper and not _share_improper_parts(each):
            parts = evidence.improper_parts(problem)
            return _left_out(each, f"{name} has an improper prior on {parts}, so no evidence.")
    if has_defaults and any((p.prior.is_default != each[0].prior.is_default).any() for p in each):
        return _left_out(
            each,
            "a default prior is far wider than the data, so its evidence loses to any stated one "
            "whatever the fit. Go by leave-one-out, or state each prior.",
        )
    own = _own_evidence(each)
    remark = "The evidence uses each model's own prior."
    if np.isnan(own).any():
        remark = "Each evidence is undefined, but not their ratios: the improper parts are shared."
    logs = [p.normal_twin.log_evidence + np.sum(log_jacobian(p)) for p in each]
    return Odds(own, softmax(logs), remark)


def _own_evidence(problems: list[Problem]) -> Array:
    return np.array(
        [evidence.log_evidence(p) if p.exact and p.prior.proper else np.nan for p in problems]
    )


def _left_out(problems: list[Problem], reason: str) -> Odds:
    unknown = np.full(len(problems), np.nan)
    own = _own_evidence(problems)
    # Side by side, the evidences of two defaults would read as a Bayes factor, and a wrong one.
    scaled = [
        p.prior.is_default.any() and not isinstance(p.stated, ResolvedPrior) for p in problems
    ]
    if sum(scaled) > 1:
        own[np.array(scaled)] = np.nan
    return Odds(own, unknown, f"Model probabilities are left out: {reason}")


def _by_tests(problems: Mapping[str, Problem]) -> Odds:
    """Test each model as `bayes_factor` would, which takes one model that holds all the rest."""
    each = list(problems.values())
    name = max(problems, key=lambda name: problems[name].design.system.rank)
    largest = problems[name]
    unlike = "default priors, each scaled to its own model, give evidence that is not comparable"
    if any((p.stated or Prior()) != (largest.stated or Prior()) for p in each):
        return _left_out(each, f"{unlike}. Give all the models one Prior, or state each in full.")

    smaller = {k: _embedding(p.design, largest.design) for k, p in problems.items() if k != name}
    nested = {k: columns for k, columns in smaller.items() if columns is not None}
    if len(nested) < len(smaller):
        return _left_out(
            each,
            f"{unlike}, and these models are not nested in one whose prior could serve for all. "
            "Add a model that holds all their terms, or state the priors.",
        )

    tests = {k: DefaultTest.against(largest, columns) for k, columns in nested.items()}
    tests = {k: test for k, test in tests.items() if len(test.estimates)}  # else it is the same
    by_default_test = all(test.applies for test in tests.values())
    prior = largest.prior
    tests_defaults = any(prior.is_default[test.involved].any() for test in tests.values())
    if by_default_test:
        losses = _chained_losses(problems, name)
        remark = "The evidence tests each model against the next larger, by the default test prior."
    elif prior.proper and not (tests_defaults and prior.test_width):
        losses = {k: _conditioned_loss(problems[k], largest, nested[k]) for k in tests}
        remark = f"The evidence uses the prior of {name}, conditioned on each smaller model."
        if tests_defaults:
            remark += f" That is {SUPERSEDED_PRIOR}."
    else:
        return _left_out(each, f"{unlike}. State the prior of every coefficient, or of none.")
    logs = -np.array([losses.get(k, 0.0) for k in problems])
    return Odds(_own_evidence([largest]) + logs, softmax(logs), remark, by_default_test)


def _chained_losses(problems: Mapping[str, Problem], largest: str) -> dict[str, float]:
    """The log Bayes factor of `largest` against each model, by way of the models between them.

    So a large, idle model does not blur the odds between two small ones.
    """

    def size(name: str) -> int:
        return problems[name].design.system.rank

    losses = {largest: 0.0}
    for name in sorted((each for each in problems if each != largest), key=size, reverse=True):
        for larger in sorted(losses, key=lambda each: (size(each), losses[each])):
            columns = _embedding(problems[name].design, problems[larger].design)
            if columns is not None:
                test = DefaultTest.against(problems[larger], columns)
                losses[name] = losses[larger] + (test.log_factor() if len(test.estimates) else 0)
                break
    return losses


def _conditioned_loss(small: Problem, large: Problem, columns: Array) -> float:
    """The log Bayes factor against `small`, under the prior of `large` restricted to it."""
    mean, root, variance = large.prior.restricted(columns)
    normal = np.full(len(mean), True)
    prior = ResolvedPrior(small.prior.names, mean, root, normal, 0 * mean, variance)
    return large.normal_twin.log_evidence - Exact.of(small.system, prior).log_evidence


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


def _embedding(small: Design, large: Design) -> Array | None:
    """Each column of `small` as a combination of those of `large`, however the two are coded."""
    if not (small.system.full_rank and large.system.full_rank):
        return None
    if small.streamed or large.streamed:
        return _embedding_by_name(small, large)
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


def _embedding_by_name(small: Design, large: Design) -> Array | None:
    """Without the rows, the same names with the same sums of products are the same columns."""
    if not set(small.names) <= set(large.names):
        return None
    kept = [large.names.index(name) for name in small.names]
    part, own = large.reduction.system(large.formula.intercept, kept), small.system
    pairs = [(part.R, own.R), (part.r, own.r), (part.rss, own.rss)]
    same = all(np.allclose(a, b, rtol=0, atol=1e-9 * np.linalg.norm(b)) for a, b in pairs)
    return np.eye(len(large.names))[kept] if same else None
