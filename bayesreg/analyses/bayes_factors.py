"""The Bayes factor for keeping a term, under its stated prior or else by the default test."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Self

import numpy as np

from bayesreg.analyses.default_tests import DefaultTest
from bayesreg.arrays import Array
from bayesreg.data.coding import Coding
from bayesreg.data.terms import Term, term_label
from bayesreg.engines.exact import Exact
from bayesreg.engines.problem import Problem
from bayesreg.errors import listing, warn

DEFAULT_PRIOR, OWN_PRIOR = "the default test prior", "the model's own prior"
SUPERSEDED_PRIOR = (
    "the earlier default prior that this fit was saved with, which can reject a clear effect"
)


class BayesFactor(float):
    """A number that also says what was tested, and under which prior.

    Attributes
    ----------
    term : str
        What was asked about.
    interactions : tuple of str
        Those that hold it, and so were tested with it.
    prior : str
        The prior that the test used, in words.
    """

    term: str
    interactions: tuple[str, ...]
    prior: str

    @classmethod
    def of(cls, value: float, term: str, prior: str, interactions: Sequence[str] = ()) -> Self:
        factor = cls(value)
        factor.term, factor.prior, factor.interactions = term, prior, tuple(interactions)
        return factor

    @property
    def tested(self) -> str:
        """The term, and whatever was tested with it, in words."""
        if not self.interactions:
            return self.term
        return f"{self.term} together with {listing(self.interactions)}"

    def exp(self) -> Self:
        with np.errstate(over="ignore"):
            return self.of(np.exp(float(self)), self.term, self.prior, self.interactions)

    def __repr__(self) -> str:
        return f"{float(self)} (for {self.tested}, under {self.prior})"

    def __format__(self, spec: str) -> str:
        return format(float(self), spec)

    def __str__(self) -> str:
        """The bare number, unless it answers for more than was asked."""
        return repr(self) if self.interactions else str(float(self))


def log_bayes_factor(problem: Problem, term: str) -> BayesFactor:
    problem.require_exact("A Bayes factor")
    coding, is_default = problem.design.coding, problem.prior.is_default
    asked = coding.positions(term)
    interactions = _interactions_holding(coding, asked)
    tested = [*asked, *(j for columns in interactions.values() for j in columns)]
    by_default = [j for j in tested if is_default[j]]
    if is_default[asked].any():
        test = DefaultTest.against(problem, _without(problem, by_default))
        if test.applies:
            value = test.log_factor()
            if len(by_default) < len(tested):  # and then from there to the stated ones at 0 too
                value += _under_own_prior(problem, tested) - _under_own_prior(problem, by_default)
            return BayesFactor.of(value, term, DEFAULT_PRIOR, list(interactions))
    superseded = problem.prior.test_width is None and is_default[asked].any()
    prior = SUPERSEDED_PRIOR if superseded else OWN_PRIOR
    return BayesFactor.of(_under_own_prior(problem, asked), term, prior)


def warn_if_superseded(problem: Problem, factor: BayesFactor) -> None:
    """A fit saved before there was a default test keeps its numbers, which may mislead."""
    if problem.prior.test_width is None and problem.prior.defaults:
        today = log_bayes_factor(problem.under(replace(problem.prior, test_width=1.0)), factor.term)
        if factor < np.log(3) < today:
            warn(
                f"This fit was saved with an earlier default prior, under which a Bayes factor can "
                f"reject a clear effect. Fitted again, {factor.term} gets {today.exp():.3g}."
            )


def _under_own_prior(problem: Problem, zeros: list[int]) -> float:
    """The model against itself with those coefficients at 0, and its prior conditioned on that.

    This is the Savage–Dickey ratio, but found as a ratio of two evidences, which stays exact far
    out in the tails. The constants of improper priors that both models share cancel.
    """
    design = problem.design
    keep = [j for j in range(len(design.names)) if j not in zeros]
    prior = problem.prior.conditioned(sorted(zeros))
    null = Exact.of(design.reduction.system(design.formula.intercept, keep), prior)
    return problem.normal_twin.log_evidence - null.log_evidence


def _without(problem: Problem, zeros: list[int]) -> Array:
    """The smaller model's columns. In `y ~ 0 + g`, g's levels keep a common mean."""
    coding, level = problem.design.coding, problem.default.level()
    kept = np.delete(np.eye(len(coding.names)), zeros, axis=0)
    if coding.formula.intercept or level is None:
        return kept
    for term, columns in _terms(coding):
        if all(map(coding.levels, term)) and set(columns) <= set(zeros):
            return np.vstack([kept, level])
    return kept


def _interactions_holding(coding: Coding, asked: list[int]) -> dict[str, list[int]]:
    """Beside these, a term's coefficients are its effect where the other predictor is 0."""
    own = [(term, columns) for term, columns in _terms(coding) if asked[0] in columns]
    if not own:  # the intercept
        return {}
    ((inner, inner_columns),) = own
    found = {}
    for outer, columns in _terms(coding):
        if len(outer) > len(inner) and _variables(outer) > _variables(inner):
            if asked == inner_columns:
                found[term_label(outer)] = columns
            else:
                pieces = set(coding.names[asked[0]].split(":"))
                named = {coding.names[j]: [j] for j in columns}
                found |= {name: j for name, j in named.items() if pieces < set(name.split(":"))}
    return found


def _terms(coding: Coding) -> list[tuple[Term, list[int]]]:
    pairs = ((term, term_label(term)) for term in coding.formula.terms)
    return [(term, coding.terms[label]) for term, label in pairs if label in coding.terms]


def _variables(term: Term) -> set[str]:
    return {name for factor in term for name in factor.variables}
