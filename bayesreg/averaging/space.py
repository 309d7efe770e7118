"""Which subsets of a formula's terms are models, and how likely each is beforehand.

A model is a whole number, its code, in which bit j says whether it has the j-th optional term.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np

from bayesreg import arguments, limits
from bayesreg.arrays import Array
from bayesreg.data.coding import INTERCEPT, Coding
from bayesreg.data.formula import Formula, Term
from bayesreg.data.terms import term_label
from bayesreg.errors import BayesregError, unknown_name

MOST_TERMS = 22
MODEL_PRIORS = ("uniform", "beta-binomial")


@dataclass(frozen=True)
class Space:
    terms: dict[str, Term]  # by name, in the formula's order
    always: tuple[str, ...]
    model_prior: str

    @classmethod
    def of(cls, formula: Formula, model_prior: str, always: str | Iterable[str]) -> "Space":
        """Needs no data, so that too large a space is refused at once."""
        terms = {term_label(term): term for term in formula.terms}
        if not terms:
            raise BayesregError(f"The formula {formula.text!r} has no terms to average over.")
        wanted = [always] if isinstance(always, str) or not isinstance(always, Iterable) else always
        kept = [
            set(terms[term_named(name, terms)])
            for name in wanted
            if not (name == INTERCEPT and formula.intercept)
        ]
        forced = tuple(name for name, term in terms.items() if any(set(term) <= k for k in kept))
        advice = "Each one doubles the models. Drop some, or force some in with always=."
        limits.require(len(terms) - len(forced), MOST_TERMS, "terms to average over", advice)
        return cls(terms, forced, arguments.choice("model_prior", model_prior, MODEL_PRIORS))

    @cached_property
    def bits(self) -> dict[str, int]:
        """Each optional term's bit."""
        optional = (name for name in self.terms if name not in self.always)
        return {name: 1 << j for j, name in enumerate(optional)}

    def has(self, term: str, codes: Array) -> Array:
        """Which of these models hold the term."""
        bit = self.bits.get(term, 0)
        return codes & bit == bit

    def within(self, inner: str, outer: str) -> bool:
        """Whether `outer` is an interaction that holds `inner`."""
        return set(self.terms[inner]) < set(self.terms[outer])

    def needs(self, term: str) -> int:
        """The bits of the main effects and lower interactions that this term cannot do without."""
        return sum(bit for other, bit in self.bits.items() if self.within(other, term))

    def needed_by(self, term: str) -> int:
        return sum(bit for other, bit in self.bits.items() if self.within(term, other))

    @cached_property
    def codes(self) -> Array:
        """Every model, in rising order."""
        codes = np.zeros(1, dtype=np.int32)
        for term, bit in self.bits.items():  # a formula lists an interaction after its parts
            needs = self.needs(term)
            codes = np.concatenate([codes, codes[codes & needs == needs] | bit])
        return codes

    def log_prior(self, codes: Array) -> Array:
        """Equal shares for all models, or else for each size and then for the models within it."""
        if self.model_prior == "uniform":
            return np.full(len(codes), -np.log(len(self.codes)))
        return -np.log(len(self._by_size) * self._by_size)[np.bitwise_count(codes)]

    def require_separable(self, coding: Coding) -> None:
        """Refuse a term whose columns leave out what another term, which may be absent, supplies.

        Alone, such columns would be a model that changes with the reference level.
        """
        own = {frozenset(term) for term in self.terms.values()}
        own |= {frozenset()} if coding.formula.intercept else set()
        for (first, a), (second, b) in combinations(self.terms.items(), 2):
            shared = frozenset(a) & frozenset(b)
            only_categories_differ = all(coding.levels(each) for each in set(a) ^ set(b))
            if only_categories_differ and shared not in own and first not in self.always:
                common = ":".join(each.label for each in a if each in shared) or "an intercept"
                raise BayesregError(
                    f"The columns of {second} are contrasts that mean nothing without {first}. "
                    f"Add {common} to the formula, or pass always={first!r}."
                )

    def require_common_mean(self, coding: Coding) -> None:
        """Refuse a category that stands in for the intercept: its test would be of means of 0."""
        categories = [name for name, term in self.terms.items() if all(map(coding.levels, term))]
        if categories and not coding.formula.intercept and categories[0] not in self.always:
            raise BayesregError(
                f"Without an intercept, leaving {categories[0]} out sets every level's mean to 0. "
                f"Add the intercept, or pass always={categories[0]!r}."
            )

    @cached_property
    def _by_size(self) -> Array:
        return np.bincount(np.bitwise_count(self.codes))


def term_named(name: object, terms: Iterable[str]) -> str:
    """The term that `name` means, however it is spaced and its factors are ordered."""

    def factors(text: object) -> list[str]:
        return sorted(str(text).replace(" ", "").replace("`", "").replace("^", "**").split(":"))

    for term in sorted(terms, key=lambda term: term != name):  # an exact match comes first
        if factors(term) == factors(name):
            return term
    raise unknown_name("term", name, terms)
