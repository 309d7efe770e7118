"""The first page: what the analysis found, in plain words, and the fitted line."""

import math
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
from scipy.special import ndtr, stdtrit

from bayesreg.analyses import r_squared, remarks
from bayesreg.arrays import Array
from bayesreg.averaging import Average
from bayesreg.data.coding import level_label
from bayesreg.data.expression import Expression
from bayesreg.display import number
from bayesreg.errors import BayesregError
from bayesreg.fit import Fit
from bayesreg.plot.fitted import line_of
from bayesreg.plot.sample import Sample, centre
from bayesreg.plot.view import View
from bayesreg.report.content import Block, Finding, Picture, Section

_MOST_EFFECTS, _MOST_LINES = 6, 3
_LOG_BASES = {"log": np.e, "log2": 2, "log10": 10}


def findings(fit: Fit, body: Sequence[Section]) -> Section:
    """Alarms come first, since they bear on how far to trust the rest."""
    found = [
        *(Finding(each, alarming=True) for each in fit.warnings),
        *map(Finding, filter(None, [*_effects(fit), _scatter(fit)])),
        *(each for section in body for each in section.of_kind(Finding)),
        *map(Finding, remarks.on_the_rows(fit.problem.design)),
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
    view = View.of(fit, predictor, True, {}, False)
    points = (
        "The fitted model, with the other predictors held still. The points are partial residuals, "
        "not the raw data: each row is moved along the model to the held values."
        if view.held_predictors
        else "The data and the fitted model."
    )
    if view.levels:
        bands = "A thick bar holds the true mean, and a thin one a new observation, each"
    elif view.crowded:
        bands = "Each band holds its group's true mean"
    else:
        bands = "The narrow band holds the true mean, and the wide one a new observation, each"
    yield Picture(line_of(view), f"{points} {bands} with 95% probability.")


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
    change, step = _change(fit, name)
    effect = step * np.array([median, lower, upper])
    logs = effect * np.log(_LOG_BASES.get(response.operation, np.nan))
    others = ", other things being equal" if len(design.formula.terms) > 1 else ""
    if not change:
        sentence = f"The coefficient {name} is {_estimate(effect)}."
    elif np.abs(logs).max() < 10:
        # A factor near 1 would round to 1, and a percentage far from 0 is hard to picture.
        outcome = (
            f"changes by {_estimate(100 * np.expm1(logs), '%')}"
            if abs(logs[0]) < np.log(2)
            else f"is multiplied by {_estimate(np.exp(logs))}"
        )
        sentence = f"{change}, {response.operands[0].label} {outcome}{others}."
    else:
        sentence = f"{change}, {response.label} changes on average by {_estimate(effect)}{others}."
    return (
        f"{sentence} {_direction(fit, j, 'the effect' if change else 'it')}"
        if lower < upper
        else sentence
    )


def _estimate(values: Array, unit: str = "") -> str:
    """A median and its interval, with digits enough to tell the interval's ends apart."""
    _, lower, upper = values
    digits = 3
    while digits < 15 and lower < upper and number(lower, digits - 1) == number(upper, digits - 1):
        digits += 1
    middle, low, high = (number(each, digits) + unit for each in values)
    return middle + (f" (95% credible interval {low} to {high})" if lower < upper else "")


def _change(fit: Fit, name: str) -> tuple[str, float]:
    """A change by which the coefficient can be read alone, and how far that moves its column."""
    coding = fit.problem.design.coding
    terms = coding.formula.terms

    def stands_alone(factor: Expression) -> bool:
        shared = (set(each.variables) & set(factor.variables) for term in terms for each in term)
        return (factor,) in terms and sum(map(bool, shared)) == 1

    for factor in filter(stands_alone, coding.formula.factors):
        if name == factor.label:
            if base := _LOG_BASES.get(factor.operation):
                return f"For each 1% more of {factor.operands[0].label}", math.log(1.01, base)
            return f"For each unit more of {name}", 1
        reference, *others = map(level_label, coding.levels(factor) or [""])
        for level in others:
            if name == f"{factor.label}[T.{level}]":
                column = factor.operands[0] if factor.operands else factor
                return f"Where {column.label} is {level} and not {reference}", 1
    return "", 1


def _direction(fit: Fit, j: int, subject: str) -> str:
    above = fit.probability(fit.problem.labels[j], lower=0)
    sure, sign = max(above, 1 - above), "positive" if above > 0.5 else "negative"
    doubt = ", so the data leaves its sign in doubt" if sure < 0.975 else ""
    return f"The probability that {subject} is {sign} is {chance(sure)}{doubt}."


def _scatter(fit: Fit) -> str:
    design, sigma = fit.problem.design, fit.summary()["median"]["sigma"]
    if not sigma:
        return ""
    response, errors = design.formula.response.label, fit.problem.errors
    if errors:  # a t distribution's σ is less than the distance that holds two rows in three
        reach = stdtrit(fit.draws.degrees_of_freedom(errors.df), ndtr(1))
        sigma = np.median(reach * np.sqrt(fit.draws.sigma2.ravel()))

    def lies(row: str, distance: float, symbol: str) -> str:
        sentence = f"{row} typically lies about {number(distance, 3)} from the fitted {response}"
        return f"{sentence}." if errors else f"{sentence} ({symbol})."

    if design.weights_column:
        try:
            weight = Sample.of(fit).typical(design.weights_column)
        except BayesregError:  # the fit was saved without its rows
            return lies("A row of weight 1", sigma, "σ")
        return lies(f"A row of median weight, {number(weight, 3)},", sigma / weight**0.5, "σ/√w")
    sentence = lies("A row", sigma, "σ")
    if design.formula.offsets or not design.formula.terms:
        return sentence
    return f"{sentence} {_share(fit)}".strip()


def _share(fit: Fit) -> str:
    design = fit.problem.design
    try:
        share = r_squared.in_sample(design, centre(fit))
    except BayesregError:
        return ""
    response = design.formula.response.label
    model = "Outliers included, the model" if fit.problem.errors else "The model"
    if share < 0.005:
        return f"{model} fits {response} no better than its mean does."
    shown = "over 99%" if share > 0.99 else f"about {share:.0%}"
    sentence = f"{model} accounts for {shown} of the variation in {response}"
    if r_squared.within_chance(design, share) and not fit.problem.errors:
        return f"{sentence}, which chance alone could give."
    return f"{sentence}."
