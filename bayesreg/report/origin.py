"""Does the line go through the origin? The fit against its twin with, or without, an intercept."""

from collections.abc import Iterator
from dataclasses import replace

from bayesreg import plot
from bayesreg.data.design import Design
from bayesreg.data.expression import Expression
from bayesreg.data.formula import Formula, quoted
from bayesreg.engines.problem import Problem
from bayesreg.errors import BayesregError
from bayesreg.fit import Fit, compare
from bayesreg.model import Model
from bayesreg.priors.stated import Prior
from bayesreg.report.content import Block, Finding, Picture, Step
from bayesreg.report.recipe import model_call


def rls_against_rpo(fit: Fit, nuts: bool) -> Iterator[Block]:
    design = fit.problem.design
    slopes = design.names[design.formula.intercept :]
    if len(slopes) != 1 or any(map(design.coding.levels, design.formula.factors)):
        raise BayesregError("It is for a model with one slope, on a numeric predictor.")
    own, other = ("RLS", "RPO") if design.formula.intercept else ("RPO", "RLS")
    yield "RLS is the line with an intercept, and RPO the line through the origin."

    if twin := _twin_under_same_prior(fit.problem):
        if twin.prior.others and not nuts:
            raise BayesregError("Under this prior it takes NUTS, which was left out on request.")
        models, fits = {other: twin}, {own: fit}
    else:
        yield "This fit's prior does not carry over to the other line, so both take the default."
        both = {own: design.formula.intercept, other: not design.formula.intercept}
        models, fits = {name: _refitted(fit.problem, each, None) for name, each in both.items()}, {}
    fits = dict(
        sorted({**fits, **{k: each.fit(seed=fit.seed) for k, each in models.items()}}.items())
    )

    table = compare(fits)
    # Under a vague prior the evidence misleads without its caveat, so it stays by the table.
    by_default = all(each.problem.stated is None for each in fits.values())
    verdict = table.notes[: 2 if by_default and table["probability"].notna().all() else 1]
    yield Finding(" ".join(["Is the intercept needed (RLS) or not (RPO)?", *verdict]))
    yield Picture(plot.lines(fits), "The two lines, each with its 95% band.")
    table.notes = table.notes[len(verdict) :]
    yield table
    made = [f"{k.lower()} = {model_call(each)}.fit(seed={fit.seed})" for k, each in models.items()]
    pairs = ", ".join(f'"{name}": {name.lower() if name in models else "fit"}' for name in fits)
    yield Step("\n".join([*made, f"print(br.compare({{{pairs}}}))"]))


def _twin_under_same_prior(problem: Problem) -> Model | None:
    stated = problem.stated
    if stated is not None and not isinstance(stated, Prior):
        return None
    try:
        prior = stated and replace(stated, intercept=None)
        return _refitted(problem, not problem.design.formula.intercept, prior)
    except BayesregError:  # it lists a prior for each coefficient, or names the intercept
        return None


def _refitted(problem: Problem, intercept: bool, prior: Prior | None) -> Model:
    design = problem.design
    changed = Design.of(_with(design.formula, intercept), design.source, design.weights_column)
    return Model.from_problem(Problem.of(changed, prior, problem.errors))


def _with(formula: Formula, intercept: bool) -> Formula:
    def spelt(factor: Expression) -> str:
        return quoted(factor.label) if factor.operation == "column" else factor.label

    right = [*["0"] * (not intercept), ":".join(map(spelt, formula.terms[0]))]
    text = f"{spelt(formula.response)} ~ {' + '.join([*right, *map(spelt, formula.offsets)])}"
    return replace(formula, text=text, intercept=intercept)
