"""Whether a sampler's draws can be trusted: R-hat, ESS, divergences, and the exact answer."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import ndtri

from bayesreg.analyses.estimates import coefficient_marginals
from bayesreg.arrays import Array
from bayesreg.display import number
from bayesreg.engines.draws import Draws
from bayesreg.engines.exact import Exact
from bayesreg.engines.problem import ENGINES, Problem
from bayesreg.engines.sampling import Settings
from bayesreg.errors import listing

LEAST_ESS = 400
MOST_R_HAT = 1.01
QUANTILES = {"2.5%": 0.025, "50%": 0.5, "97.5%": 0.975}
STATISTICS = ("mean", "sd", *QUANTILES)
_FALSE_ALARMS = 0.0005  # the chance that a correct sampler shows a gap, over all comparisons


@dataclass(frozen=True)
class Measured:
    """`STATISTICS` of each parameter, and the same on scales where Monte Carlo error is Normal."""

    values: Array
    scores: Array
    errors: Array

    def gaps(self, other: "Measured") -> Array:
        """The differences in Monte Carlo standard errors; NaN where a moment is not compared."""
        with np.errstate(divide="ignore", invalid="ignore"):
            return np.abs(self.scores - other.scores) / np.hypot(self.errors, other.errors)


def allowed_gap(comparisons: int) -> float:
    return float(-ndtri(_FALSE_ALARMS / 2 / comparisons))


def parameters(problem: Problem, draws: Draws) -> tuple[list[str], Array]:
    """What is compared, as (parameter, chain, draw). Logs have moments where σ² and ν may not."""
    scalars = {"log sigma2": np.log(draws.sigma2)} if problem.normal_twin.noise.quadrature else {}
    scalars |= {} if draws.nu is None else {"log nu": np.log(draws.nu)}
    return [*problem.labels, *scalars], np.stack(
        [*np.moveaxis(draws.beta, -1, 0), *scalars.values()]
    )


def measure_exact(problem: Problem, exact: Exact) -> Measured:
    levels = np.array(list(QUANTILES.values()))
    rows = [
        np.column_stack([each.mean, each.sd, each.quantile(levels[:, None]).T])
        for each in coefficient_marginals(exact, len(problem.labels))
    ]
    if exact.noise.quadrature:
        rows.append(np.r_[exact.noise.log_moments(), exact.noise.quadrature.quantile(levels)][None])
    values = np.vstack(rows)
    scores = np.column_stack([values[:, :2], np.tile(np.arcsin(levels**0.5), (len(values), 1))])
    return Measured(values, scores, np.zeros_like(values))


def measure_draws(problem: Problem, chains: Array, cuts: Array) -> Measured:
    """Quantiles are compared through the share of draws below `cuts`, which every engine shares."""
    stats, pooled = _array_stats(), chains.reshape(len(chains), -1)
    mean, sd = pooled.mean(axis=1), pooled.std(axis=1, ddof=1)
    standard = _standardised(chains)
    below = chains[:, None] <= cuts[:, :, None, None]
    scores = np.column_stack([mean, sd, np.arcsin(below.mean(axis=(2, 3)) ** 0.5)])
    with np.errstate(all="ignore"):
        moments = [sd * stats.mcse(standard, method=each) for each in ("mean", "sd")]
        errors = np.column_stack([*moments, 0.5 / stats.ess(below * 1.0, method="mean") ** 0.5])
    # An estimate is near Normal only if it has twice the moments that its standard error needs.
    for column, power in enumerate((2, 4)):
        if not problem.normal_twin.noise.has_moment(power):
            scores[: len(problem.labels), column] = np.nan
    quantiles = np.quantile(pooled, list(QUANTILES.values()), axis=1).T
    return Measured(np.column_stack([mean, sd, quantiles]), scores, errors)


def diagnostics(draws: Draws) -> Array:
    """MCSE of the mean, bulk and tail ESS, and R-hat, for each row of the summary."""
    chains = np.stack([*np.moveaxis(draws.beta, -1, 0), *draws.scalars.values()])
    table, varies = np.full((len(chains), 4), np.nan), np.ptp(chains, axis=(1, 2)) > 0
    mcse = _array_stats().mcse(_standardised(chains[varies])) * chains[varies].std(axis=(1, 2))
    table[varies] = np.column_stack([mcse, *mixing(chains[varies])])
    return table


def mixing(chains: Array) -> tuple[Array, Array, Array]:
    """Bulk ESS, tail ESS and R-hat. A lone chain's halves are set against each other."""
    stats, standard = _array_stats(), _standardised(chains)
    half = chains.shape[2] // 2
    several = standard if chains.shape[1] > 1 else standard[..., : 2 * half].reshape(-1, 2, half)
    with np.errstate(all="ignore"):
        tail = stats.ess(standard, method="tail", prob=(0.05, 0.95))
        return stats.ess(standard), tail, stats.rhat(several)


def mixing_faults(engine: str, names: list[str], chains: Array, draws: Draws) -> list[str]:
    bulk, tail, r_hat = mixing(chains)
    ess, faults = np.fmin(bulk, tail), []
    if (apart := ~(r_hat <= MOST_R_HAT)).any():
        faults.append(
            f"The chains of {engine} disagree on {listing(np.array(names)[apart])}: R-hat reaches "
            f"{np.fmax.reduce(r_hat):.3f}, and should be at most {MOST_R_HAT}."
        )
    if (few := ~(ess >= LEAST_ESS)).any():
        faults.append(
            f"{engine} has too few effective draws of {listing(np.array(names)[few])}: "
            f"{np.fmin.reduce(ess):.0f}, where {LEAST_ESS} are needed. Ask for more draws."
        )
    if divergences := int(np.sum(draws.stats.get("diverging", 0))):
        faults.append(f"{engine} had {divergences} divergences. Try a higher target_accept.")
    return faults


def gap_faults(first: str, second: str, names: list[str], gaps: Array, allowed: float) -> list[str]:
    if not (gaps > allowed).any():
        return []
    row, column = np.unravel_index(np.nanargmax(gaps), gaps.shape)
    statistic = STATISTICS[column] + (" quantile" if column > 1 else "")
    return [
        f"{first} misses {second}: the {statistic} of {names[row]} is off by "
        f"{number(gaps[row, column], 3)} Monte Carlo standard errors, where chance allows "
        f"{allowed:.1f}."
    ]


def two_modes(problem: Problem) -> str:
    """A sentence on the modes of the exact posterior, if it has more than one."""
    if not problem.exact or not problem.exact.noise.quadrature:
        return ""
    peaks, masses = problem.exact.noise.quadrature.modes()
    modes = [
        f"{100 * mass:.3g}% near σ = {number(np.exp(peak / 2), 3)}"
        for peak, mass in zip(peaks, masses, strict=True)
        if mass > 1e-3
    ]
    return (
        f"The posterior has more than one mode ({' and '.join(modes)}), because the prior and the "
        "data conflict. A sampler tends to sit in one mode; the exact engine weighs them all."
        if len(modes) > 1
        else ""
    )


def faults(problem: Problem, draws: Draws, settings: Settings) -> list[str]:
    """What is wrong with one sampler's run."""
    exact, engine = problem.exact, ENGINES[settings.method]
    if settings.method == "exact":
        return []
    if exact and settings.method == "gibbs" and settings.blocked and _plainly_right(exact, draws):
        return []
    names, chains = parameters(problem, draws)
    found = mixing_faults(engine, names, chains, draws)
    if exact:
        truth = measure_exact(problem, exact)
        gaps = measure_draws(problem, chains, truth.values[:, 2:]).gaps(truth)
        found += gap_faults(engine, "the exact posterior", names, gaps, allowed_gap(gaps.size))
    return [*found, *filter(None, [two_modes(problem)])] if found else []


def _plainly_right(exact: Exact, draws: Draws) -> bool:
    """A screen by batch means. The full checks take many times as long as blocked Gibbs does."""
    chains, length = draws.sigma2.shape[0], draws.sigma2.shape[1] // 16
    if chains < 2 or length < 30:
        return False
    pairs = [(draws.sigma2[..., None], exact.scalar("sigma2"))] if exact.noise.quadrature else []
    start = 0
    for marginals in coefficient_marginals(exact, draws.beta.shape[-1]):
        pairs.append((draws.beta[..., start : start + len(marginals.mean)], marginals))
        start += len(marginals.mean)
    for values, marginals in pairs:
        batches = np.moveaxis(values[:, : 16 * length], -1, 0).reshape(-1, 16 * chains, length)
        batches = np.ascontiguousarray(batches)
        for level in (0.15, 0.85):
            shares = (batches <= marginals.quantile(level)[:, None, None]).mean(axis=-1)
            error = shares.std(axis=1, ddof=1) / (16 * chains) ** 0.5
            plenty = error**2 < level * (1 - level) / (2 * LEAST_ESS)
            close = np.abs(shares.mean(axis=1) - level) < allowed_gap(draws.beta.shape[-1]) * error
            if not (plenty & close).all():
                return False
    return True


def _standardised(chains: Array) -> Array:
    """ArviZ takes a range below 1e-15 for a constant, whatever the units."""
    return (chains - chains.mean(axis=(1, 2), keepdims=True)) / chains.std(
        axis=(1, 2), keepdims=True
    ).clip(1e-300)


def _array_stats() -> Any:
    from bayesreg.analyses.chain_statistics import ChainStatistics

    return ChainStatistics()
