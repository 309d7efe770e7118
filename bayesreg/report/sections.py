"""The body of the report: each analysis, with its conclusion and the code that repeats it."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from bayesreg import plot
from bayesreg.analyses import remarks
from bayesreg.analyses.replicates import Replicates
from bayesreg.averaging import Average
from bayesreg.display import Table, number
from bayesreg.engines.problem import ENGINES
from bayesreg.errors import BayesregError, listing
from bayesreg.fit import Fit
from bayesreg.priors.stated import Prior
from bayesreg.report.content import Block, Finding, Omission, Picture, Section, Step
from bayesreg.report.findings import chance, slopes
from bayesreg.report.origin import rls_against_rpo

_MOST_ROWS_FOR_ELPD = 20_000  # past this, a pass over the rows for each prior is too slow


def analyses(fit: Fit, *, nuts: bool) -> list[Section]:
    """The sections in order. One that does not apply to this fit says why."""
    if isinstance(fit, Average):
        return [
            Section("Terms and models").add("The models are", partial(_average, fit)),
            Section("Predictive checks").add("The checks are", partial(_checks, fit)),
            Section("Residual diagnostics").add("The diagnostics are", partial(_residuals, fit)),
        ]
    body = [
        Section("Model and priors")
        .add("The model is", partial(_model, fit))
        .add("The plot of the priors is", partial(_priors, fit)),
        Section("Posterior and least squares")
        .add("The posterior is", partial(_posterior, fit))
        .add("Least squares is", partial(_least_squares, fit)),
        Section("Sampler validation").add("Validation is", partial(_validation, fit, nuts)),
        Section("Predictive checks").add("The checks are", partial(_checks, fit)),
        Section("Residual diagnostics").add("The diagnostics are", partial(_residuals, fit)),
        Section("Prior sensitivity").add("Sensitivity is", partial(_sensitivity, fit)),
        Section("RLS against RPO").add("The comparison is", partial(rls_against_rpo, fit, nuts)),
    ]
    if fit.problem.errors:
        body.insert(2, Section("Row weights").add("The weights are", partial(_row_weights, fit)))
    return body


def _model(fit: Fit) -> Iterator[Block]:
    design, errors = fit.problem.design, fit.problem.errors
    line = " + ".join(["Xβ", *(each.label for each in design.formula.offsets)])
    variance = "σ²/w" if design.weights_column else "σ²"
    law = f"Student-t(ν, 0, {variance})" if errors else f"N(0, {variance})"
    yield f"The model is {fit.model.description()}."
    yield f"That is, {design.formula.response.label} = {line} + ε, with independent ε ~ {law}."
    if fit.problem.prior.defaults:
        yield "A default prior takes its scale from the data, and is wide enough to let it speak."
    yield fit.problem.prior.table()


def _average(fit: Average) -> Iterator[Block]:
    yield from (f"This is an average of {fit.model.description()}.", *fit.model.assumptions())
    for term, probability in fit.inclusion.nlargest(8).items():
        yield Finding(f"{term} belongs in the model with probability {chance(probability)}.")
    yield Picture(plot.inclusion(fit), "Each term's probability, before the data and after.")
    yield from (fit.models(), fit.summary())
    yield Step("print(fit)")


def _priors(fit: Fit) -> Iterator[Block]:
    yield Picture(
        plot.prior_posterior(fit),
        "What was believed before the data (dashed), and after. Where the prior is nearly level "
        "under the posterior, the data decides the answer.",
    )


def _posterior(fit: Fit) -> Iterator[Block]:
    settings = fit.settings
    if fit.method == "exact":
        yield "The posterior is exact: it is found by integration, and has no Monte Carlo error."
    else:
        run = f"{settings.chains} × {settings.draws:,} draws"
        yield f"The posterior is estimated from {run} by {ENGINES[fit.method]}."
    yield fit.summary()
    yield Step("print(fit)")


def _least_squares(fit: Fit) -> Iterator[Block]:
    classical = fit.model.ols()
    estimates = classical.coefficients()[["estimate", "std_error", "lower", "upper"]]
    posterior = fit.summary()[["mean", "sd", "lower", "upper"]].iloc[: len(estimates)]
    both = {"posterior": posterior, "least squares": estimates.set_axis(posterior.index)}
    yield Table(pd.concat(both, axis=1)).noting(
        "For least squares, lower and upper are 95% confidence limits, and the estimate of σ is "
        f"{number(classical.sigma)}.",
        remarks.against_least_squares(fit.problem),
    )
    yield Step("print(model.ols().coefficients())")


def _row_weights(fit: Fit) -> Iterator[Block]:
    if discounted := remarks.discounted_rows(fit.row_weights()):
        yield Finding(discounted)
    if doubtful := remarks.doubtful_rows(Replicates(fit.problem, fit.draws, fit.seed)):
        yield Finding(doubtful, alarming=True)
    yield Picture(
        plot.row_weights(fit),
        "How much each row counts. Student-t errors give an ordinary row a weight near 1, and an "
        "outlier a weight near 0.",
    )
    yield Step("print(fit.row_weights())")


def _validation(fit: Fit, nuts: bool) -> Iterator[Block]:
    obstacles = [each for method in ENGINES if (each := fit.problem.obstacle(method))]
    if not nuts and len(obstacles) == 1:
        raise BayesregError(f"With {obstacles[0]} it takes NUTS, which was left out on request.")
    if not nuts and not obstacles:
        yield Omission("NUTS was left out of this report, on request.")
    validation = fit.model.validate(fit.seed, nuts=nuts)
    if validation.ok:
        methods = [*validation.draws, *["exact"] * bool(fit.problem.exact)]
        *others, last = (ENGINES[each] for each in methods)
        yield Finding(f"The computation checks out: {listing(others)} and {last} agree.")
    else:
        standing = (
            " The exact posterior reported here does not use them." if fit.method == "exact" else ""
        )
        yield Finding(f"The samplers fail their validation.{standing}", alarming=True)
    yield from (validation.verdict, *validation.faults)
    yield Picture(plot.engines(validation), "The same posterior, as each engine finds it.")
    yield from (validation.table, validation.diagnostics)
    yield Step(f"print(model.validate({fit.seed}, nuts={nuts}))")


def _checks(fit: Fit) -> Iterator[Block]:
    checks = fit.check()
    if checks.ok:
        few = ", though with so few rows only a gross misfit would show" if fit.model.n < 20 else ""
        yield Finding(f"The data looks like data simulated from the model{few}.")
    else:
        alarms = listing(checks.index[checks["alarm"]])
        yield Finding(
            f"The model fails these predictive checks: {alarms}. Its intervals may mislead.",
            alarming=True,
        )
    yield checks
    yield Step("print(fit.check())")


def _residuals(fit: Fit) -> Iterator[Block]:
    classical = fit.model.ols()
    yield Picture(
        plot.diagnostics(classical),
        "The residuals of least squares. They should show no pattern, keep an even spread, and "
        "follow the Normal line.",
    )
    yield classical.tests()
    yield Step("print(model.ols().tests())")


def _sensitivity(fit: Fit) -> Iterator[Block]:
    model, elpd = fit.model, fit.model.n <= _MOST_ROWS_FOR_ELPD
    if obstacle := fit.problem.obstacle("exact"):
        raise BayesregError(f"It needs the exact engine, which cannot take {obstacle}.")
    first, terms = slopes(fit)[0], fit.problem.design.coding.terms
    term = next(name for name, columns in terms.items() if first in columns)
    options = f"term={term!r}, elpd={elpd}"
    if model.prior.normal[first]:
        table = model.sensitivity(term=term, elpd=elpd)
        near, tried = table.loc[0.3:10], "With its prior 3 times narrower to 10 times wider"
        yield Step(f"print(model.sensitivity({options}))")
    else:  # a flat prior has no width to vary
        priors = {"this model's": model.prior, "default": None, "vague": Prior.vague()}
        near = table = model.sensitivity(priors, term=term, elpd=elpd)
        tried = "Under this prior, the default and the vague one"
        yield Step(
            'priors = {"this model\'s": model.prior, "default": None, "vague": br.Prior.vague()}\n'
            f"print(model.sensitivity(priors, {options}))"
        )
    if near["mean"].notna().all():
        yield _dependence(table.attrs["term"], near, tried)
    yield Picture(
        plot.sensitivity(table),
        "The answer under other priors. A Bayes factor keeps falling as its prior widens, even "
        "where the estimate has settled.",
    )
    yield table


def _dependence(term: str, table: pd.DataFrame, tried: str) -> Finding:
    def span(values: pd.Series) -> str:
        low, high = number(values.min()), number(values.max())
        return f"stays at {low}" if low == high else f"runs from {low} to {high}"

    widths = table["upper"] - table["lower"]
    moves = bool(np.ptp(table["mean"]) > widths.min() / 4)  # by about one posterior sd
    widens = bool(widths.max() > 2 * widths.min())
    depends = "depends" if moves or widens else "depends little"
    return Finding(
        f"The answer for {term} {depends} on the prior. "
        f"{tried}, the estimate {span(table['mean'])}"
        + (f", and its interval's width {span(widths)}" if widens else "")
        + ".",
        alarming=moves or widens,
    )
