"""What a user should be told about a posterior: above all, when the prior is doing the talking."""

import numpy as np
import pandas as pd

from bayesreg.analyses.replicates import Replicates
from bayesreg.arrays import Array
from bayesreg.data.design import Design
from bayesreg.data.reduction import dependent_columns
from bayesreg.display import number
from bayesreg.engines.problem import Problem
from bayesreg.errors import listing
from bayesreg.priors.variance import GammaKernel

# A prior is taken as meant to be vague if it is this wide and centred near 0 (BUGS's customary
# variance of 1,000 is the narrowest in common use), or has so small an InverseGamma shape.
_VAGUE_SD, _VAGUE_SHAPE = 30.0, 0.1
_DRIVING_SHIFT = 0.5  # in standard errors
_DRIVING_RATIO = 1.2  # of σ, or of an interval's width
_ADVICE = "Leave that prior out to get the default, which follows the data's units."


def dropped_rows(design: Design) -> str:
    if not design.dropped:
        return ""
    labels = "" if design.streamed else f" ({listing(design.rows().columns.dropped, most=5)})"
    rows = "1 row was" if design.dropped == 1 else f"{design.dropped:,} rows were"
    return f"{rows} dropped for missing values{labels}, leaving {design.n:,}."


def lookalike_levels(design: Design) -> str:
    for factor in design.formula.factors:
        spellings: dict[str, object] = {}
        for level in design.coding.levels(factor) or ():
            if (twin := spellings.setdefault(str(level).strip().casefold(), level)) != level:
                return f"{factor.label} has both {twin!r} and {level!r}, which count as two levels."
    return ""


def on_the_rows(design: Design) -> list[str]:
    """How the rows came to be what they are. The concerns of reading are among the warnings."""
    decided = design.reading.sentences() if design.reading else []
    concerns = reading_concerns(design)
    return [each for each in (*decided, dropped_rows(design)) if each and each not in concerns]


def reading_concerns(design: Design) -> list[str]:
    """What reading the file warned of."""
    return design.reading.concerns() if design.reading else []


def on_the_data(design: Design) -> list[str]:
    """What any model of these rows warns of."""
    return list(filter(None, [dropped_rows(design), lookalike_levels(design)]))


def discounted_rows(weights: pd.Series) -> str:
    low = weights[weights < 0.25].sort_values()
    named = listing((f"{label} ({number(weight, 2)})" for label, weight in low.items()), most=8)
    return f"Discounted rows, with their weights: {named}." if len(low) else ""


def doubtful_rows(posterior: Replicates) -> str:
    """The rows that some draws put on the line and others far from it."""
    rows, few = posterior.problem.design.rows("StudentT errors"), posterior.thinned(400)
    named = []
    for block in rows.blocks(few.draws.size):
        distances = np.abs(few.residuals(block))
        near, far = (distances < 2).mean(axis=0), (distances > 20).mean(axis=0)
        for i in np.flatnonzero(np.minimum(near, far) > 0.025):
            named.append(f"{block.columns.index[i]} ({1 - near[i]:.0%})")
    if not named:
        return ""
    return (
        f"Rows that may or may not be outliers, with the chance that they are: {listing(named)}. "
        "Each reading gives its own line, and the intervals span both. Check those rows' values."
    )


def unvisited_modes(problem: Problem) -> str:
    """What NUTS has to be warned of, since only Gibbs jumps between Student-t modes."""
    if not problem.errors:
        return ""
    from bayesreg.engines.robust_modes import likely_modes

    if len(likely_modes(problem)) == 1:
        return ""
    advice = "Check that row's values." if problem.obstacle("gibbs") else "Gibbs weighs them all."
    return (
        "The posterior has more than one mode, because a row may be on the line or an outlier. "
        f"NUTS tends to sit in one of them. {advice}"
    )


def warnings(problem: Problem) -> list[str]:
    """What an ordinary analysis never has to say."""
    design, twin = problem.design, problem.normal_twin
    system, found = design.system, []
    if not system.full_rank:
        names = listing(design.names[j] for j in dependent_columns(system.R, system.n))
        few = system.n < len(design.names)
        cause = (
            "there are fewer rows than coefficients" if few else "they are collinear, or constant"
        )
        found.append(f"Only the prior separates {names}: {cause}. {design.empty_cells}".strip())
    elif not system.residual_df and twin.noise.quadrature:
        found.append(
            "With as many coefficients as rows there are no residuals: σ rests on the prior."
        )
    if system.residual_df and not system.rss and twin.noise.quadrature:
        found.append(
            "This is a perfect fit, with every residual 0, so σ comes from the prior alone."
        )
    if twin.noise.is_zero:
        found.append(
            "This is a perfect fit: every residual is 0, so σ = 0 and the line is certain."
        )
    if not twin.noise.has_moment(0.5):
        found.append("With so few rows the posterior has no mean (shown as NaN). Read the median.")
    if system.full_rank and problem.system.rss:
        found += _driving_coefficients(problem) + _driving_variance(problem)
    return found


def against_least_squares(problem: Problem) -> str:
    """A gap from least squares is the prior's doing, not an engine's fault."""
    system = problem.design.system
    if not system.full_rank or not system.rss:
        return "Least squares has no standard errors for this data, so it is left out."
    if not problem.exact:
        return f"Least squares may differ, since it knows nothing of {problem.obstacle('exact')}."
    shifts = np.abs(problem.exact.centre - system.coefficients) / _standard_errors(problem)
    if shifts.max() < 0.1:
        return "Least squares agrees: each posterior mean is within 0.1 standard errors of it."
    return (
        f"The prior moves {problem.design.names[shifts.argmax()]} by {number(shifts.max(), 2)} "
        "standard errors from least squares. That is the prior at work, not a fault of an engine."
    )


def _standard_errors(problem: Problem) -> Array:
    system = problem.system
    return np.linalg.norm(system.inverse, axis=1) * (system.rss / system.residual_df) ** 0.5


def _driving_coefficients(problem: Problem) -> list[str]:
    prior, system = problem.prior, problem.system
    vague = prior.normal & (prior.gamma_sd >= _VAGUE_SD)
    vague &= np.abs(prior.gamma_mean) <= prior.gamma_sd / 3
    vague &= ~prior.is_default
    if not vague.any():
        return []
    twin, errors = problem.normal_twin, _standard_errors(problem)
    estimate, residual_variance = twin.centre, system.rss / system.residual_df
    sigma2 = np.exp(twin.noise.log_moments()[0])
    sd = prior.gamma_sd * (sigma2**0.5 if prior.scaled else 1)
    distance = np.abs(estimate - prior.gamma_mean) / sd
    # Each prior's own share of the shift from least squares: sampling variance × its gradient.
    shift = errors * sigma2 / residual_variance * distance / sd
    narrowing = np.hypot(1, errors / sd)
    # A conjugate prior also adds the estimate's distance from it to the sum of squares.
    inflation = np.sqrt(1 + prior.scaled * distance**2 * sigma2 / system.rss)
    driving = (shift > _DRIVING_SHIFT) | (np.maximum(narrowing, inflation) > _DRIVING_RATIO)
    return [
        f"The prior on {prior.names[j]}, {prior.described(j)}, looks vague but drives the answer "
        f"in these units: least squares gives {number(system.coefficients[j])} ± "
        f"{number(errors[j])}, and the posterior {number(estimate[j])}. {_ADVICE}"
        for j in np.flatnonzero(vague & driving)[:5]
    ]


def _driving_variance(problem: Problem) -> list[str]:
    variance, system = problem.prior.variance, problem.system
    if "sigma2" in problem.prior.defaults or not isinstance(variance, GammaKernel):
        return []
    if variance.shape > _VAGUE_SHAPE or 1 + 2 * variance.scale / system.rss < _DRIVING_RATIO**2:
        return []
    residual = (system.rss / system.residual_df) ** 0.5
    posterior = np.exp(problem.normal_twin.noise.log_moments()[0] / 2)
    return [
        f"The prior on sigma2, {problem.prior.sigma2}, looks vague but drives the answer in these "
        f"units: least squares gives σ = {number(residual)}, and the posterior about "
        f"{number(posterior)}, which widens every interval. {_ADVICE}"
    ]
