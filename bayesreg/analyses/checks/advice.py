"""What each alarm means, and what to try next on this data."""

from collections.abc import Iterator, Mapping

from bayesreg.analyses.checks.misfit import SPREAD, Misfit
from bayesreg.analyses.checks.residuals import WEIGHTS
from bayesreg.data.formula import quoted
from bayesreg.display import number
from bayesreg.engines.problem import Problem
from bayesreg.priors.tails import KnownDf


def advice(problem: Problem, alarms: Mapping[str, Misfit]) -> Iterator[str]:
    for name, misfit in alarms.items():
        match name:
            case "curvature":
                yield _curvature(problem, misfit)
            case "unequal spread":
                yield _spread(misfit)
            case "skew":
                yield _skew(misfit)
            case "heavy tails":
                yield _tails(problem, after_spread=SPREAD in alarms)
            case "serial correlation":
                yield _serial(misfit)
            case "line":
                yield _line(problem, misfit)
            case "sigma":
                yield _sigma(problem, misfit, after_line="line" in alarms)
            case _:
                yield f"The model does not reproduce {name}."


def _try(*remedies: str) -> str:
    return f"Try {', or '.join(filter(None, remedies))}."


def _curvature(problem: Problem, misfit: Misfit) -> str:
    formula = problem.design.formula
    factor = next((each for each in formula.factors if each.label == misfit.where), None)
    remedy = "an interaction, or a predictor's square"
    if factor and factor.operation == "column":
        powers = (f"I({quoted(factor.label)}**{k})" for k in range(2, misfit.sign + 1))
        has = {each.label.replace(" ", "") for each in formula.factors}
        remedy = f"adding {' + '.join(each for each in powers if each.replace(' ', '') not in has)}"
    elif factor:
        remedy = "a more flexible term in its place"
    return f"The residuals curve along {misfit.where}. {_try(remedy, misfit.transform)}"


def _spread(misfit: Misfit) -> str:
    if misfit.where == WEIGHTS:
        kind = "more" if misfit.sign > 0 else "less"
        return f"The heavier rows scatter {kind} than their weights say. Try others, or none."
    if misfit.sign:
        finding = f"{'grows' if misfit.sign > 0 else 'shrinks'} with {misfit.where}"
        weights = f"weights that {'fall' if misfit.sign > 0 else 'rise'} with {misfit.where}"
    else:
        finding = f"differs between the levels of {misfit.where}"
        weights = "weights of 1 over the variance of each level's residuals"
    return f"The residuals' spread {finding}. {_try(misfit.transform, weights)}"


def _skew(misfit: Misfit) -> str:
    side = "right" if misfit.sign > 0 else "left"
    return (
        f"The residuals are skewed to the {side}. {_try(misfit.transform, 'looking for outliers')}"
    )


def _tails(problem: Problem, *, after_spread: bool) -> str:
    finding = "The residuals have heavy tails or outliers."
    if not problem.df_prior:
        remedy = "a Model with errors=br.StudentT()"
    elif isinstance(problem.df_prior, KnownDf):
        remedy = "errors=br.StudentT(), which estimates the degrees of freedom"
    else:
        remedy = "errors=br.StudentT(1), and see row_weights()"
    if after_spread:
        return f"{finding} Mend the spread first, which can look like that. Then try {remedy}."
    return f"{finding} {_try(remedy)}"


def _serial(misfit: Misfit) -> str:
    pattern, harm = ("are alike", "narrow") if misfit.sign > 0 else ("alternate", "wide")
    return (
        f"Neighbouring rows' residuals {pattern}. If the rows are in time order, the errors are "
        f"correlated, and the intervals may be too {harm}. If not, ask what put them in this "
        "order: a curve, or a grouping that the model lacks, shows in the same way."
    )


def _line(problem: Problem, misfit: Misfit) -> str:
    prior, j = problem.prior, problem.design.names.index(misfit.where)
    estimate = prior.to_gamma(problem.system.coefficients)[j]
    return (
        f"The prior on {misfit.where}, {prior.described(j)}, is at odds with the data, which puts "
        f"it at {number(estimate)}, and pulls the line away. Widen that prior, or leave it out."
    )


def _sigma(problem: Problem, misfit: Misfit, *, after_line: bool) -> str:
    size = "larger" if misfit.sign > 0 else "smaller"
    finding = f"The posterior σ is {size} than the residuals of least squares allow."
    if after_line and misfit.sign > 0:
        return f"{finding} That follows from the line's miss."
    if "sigma2" in problem.prior.defaults or not problem.prior.variance.proper:
        return f"{finding} The coefficients' prior is too narrow: widen it, or leave it out."
    return f"{finding} Its prior, {problem.prior.variance}, holds it there: try leaving that out."
