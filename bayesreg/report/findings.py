"""The first page: what the analysis found, in plain words, and the fitted line."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from bayesreg import plot
from bayesreg.analyses import remarks
from bayesreg.averaging import Average
from bayesreg.data.coding import level_label
from bayesreg.data.expression import Expression
from bayesreg.display import number
from bayesreg.errors import BayesregError
from bayesreg.fit import Fit
from bayesreg.report.content import Block, Finding, Picture, Section

_MOST_EFFECTS, _MOST_LINES = 6, 3


def findings(fit: Fit, body: Sequence[Section]) -> Section:
    """Alarms come first, since they bear on how far to trust the rest."""
    found = [
        *(Finding(each, alarming=True) for each in fit.warnings),
        *map(Finding, filter(None, [*_effects(fit), _scatter(fit)])),
        *(each for section in body for each in section.of_kind(Finding)),
        *map(Finding, filter(None, [remarks.dropped_rows(fit.problem.design)])),
    ]
    section = Section("Findings", [*sorted(found, key=lambda each: not each.alarming)])
    formula = fit.problem.design.formula
    numeric = (each for each in formula.factors if not fit.problem.design.coding.levels(each))
    predictors: list[str | None] = [*dict.fromkeys(n for each in numeric for n in each.variables)]
    for predictor in predictors[:_MOST_LINES] or [None]:
        section.add("The fitted line is", partial(_line, fit, predictor))
    return section


def slopes(fit: Fit) -> range:
    """Where the slopes are, or the intercept if it is all that there is."""
    count = len(fit.model.coefficients)
    return range(fit.problem.design.formula.intercept and count > 1, count)


def chance(probability: float) -> str:
    return "over 99.9%" if probability > 0.999 else f"{probability:.1%}"


def _line(fit: Fit, predictor: str | None) -> Iterator[Block]:
    yield Picture(
        plot.line(fit, predictor),
        "The data and the fitted model. The narrow band holds the true mean, and the wide one a "
        "new observation, each with 95% probability.",
    )


def _effects(fit: Fit) -> list[str]:
    if isinstance(fit, Average):  # its section speaks of terms, whose effect may be exactly 0
        return []
    places = slopes(fit)
    lower, upper, median = fit.summary()[["lower", "upper", "median"]].to_numpy().T
    clarity = np.abs(median) / np.maximum(upper - lower, 1e-300)
    clearest = sorted(sorted(places, key=lambda j: -clarity[j])[:_MOST_EFFECTS])
    sentences = [_effect(fit, j, median[j], lower[j], upper[j]) for j in clearest]
    if len(places) > _MOST_EFFECTS:
        sentences.append(f"These are the {_MOST_EFFECTS} clearest of {len(places):,} coefficients.")
    return sentences


def _effect(fit: Fit, j: int, median: float, lower: float, upper: float) -> str:
    design = fit.problem.design
    name, response = design.names[j], design.formula.response
    digits = 3
    while digits < 15 and lower < upper and number(lower, digits - 1) == number(upper, digits - 1):
        digits += 1

    def estimate(*values: float, unit: str = "") -> str:
        middle, low, high = (number(each, digits) for each in values)
        return f"{middle}{unit}" + f" (95% credible interval {low} to {high})" * bool(lower < upper)

    others = ", other things being equal" * (len(design.formula.terms) > 1)
    if not (change := _change(fit, name)):
        sentence = f"The coefficient {name} is {estimate(median, lower, upper)}."
    elif response.operation == "log" and max(-lower, upper) < 10:
        factor = estimate(*np.exp([median, lower, upper]))
        sentence = f"{change}, {response.operands[0].label} is multiplied by {factor}{others}."
    else:
        amount = estimate(median, lower, upper)
        sentence = f"{change}, {response.label} changes on average by {amount}{others}."
    return (
        f"{sentence} {_direction(fit, j, 'the effect' if change else 'it')}"
        if lower < upper
        else sentence
    )


def _change(fit: Fit, name: str) -> str:
    """What a coefficient is the effect of, where it can be read on its own."""
    coding = fit.problem.design.coding
    terms = coding.formula.terms

    def stands_alone(factor: Expression) -> bool:
        shared = (set(each.variables) & set(factor.variables) for term in terms for each in term)
        return (factor,) in terms and sum(map(bool, shared)) == 1

    for factor in filter(stands_alone, coding.formula.factors):
        if name == factor.label:
            return f"For each unit more of {name}"
        reference, *others = map(level_label, coding.levels(factor) or [""])
        for level in others:
            if name == f"{factor.label}[T.{level}]":
                column = factor.operands[0] if factor.operands else factor
                return f"Where {column.label} is {level} and not {reference}"
    return ""


def _direction(fit: Fit, j: int, subject: str) -> str:
    above = fit.probability(fit.problem.labels[j], lower=0)
    sure, sign = max(above, 1 - above), "positive" if above > 0.5 else "negative"
    doubt = ", so the data leaves its sign in doubt" * (sure < 0.975)
    return f"The probability that {subject} is {sign} is {chance(sure)}{doubt}."


def _scatter(fit: Fit) -> str:
    design, sigma = fit.problem.design, fit.summary()["median"]["sigma"]
    if not sigma:
        return ""
    row = "A row of weight 1" if design.weights_column else "A row"
    response = design.formula.response.label
    sentence = f"{row} typically lies about {number(sigma, 3)} from the fitted {response} (σ)."
    if design.weights_column or design.formula.offsets or not design.formula.terms:
        return sentence
    try:
        share = fit.r2()["median"].iloc[0]
    except BayesregError:
        return sentence
    shown = "over 99%" if share > 0.99 else f"about {share:.0%}"
    return f"{sentence} The model accounts for {shown} of the variation in {response}."
