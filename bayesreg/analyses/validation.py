"""Gibbs, NUTS, the exact posterior and least squares, side by side, with a verdict."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from bayesreg.analyses import convergence, remarks
from bayesreg.analyses.classical import LeastSquares
from bayesreg.analyses.convergence import STATISTICS, Measured
from bayesreg.arrays import Array
from bayesreg.display import Part, Printable, Table
from bayesreg.engines.draws import Draws
from bayesreg.engines.problem import ENGINES, Problem
from bayesreg.engines.sampling import Settings, run
from bayesreg.errors import BayesregError


@dataclass(frozen=True, repr=False)
class Validation(Printable):
    """The engines compared. `ok` says whether they agree, and `faults` why not.

    Attributes:
        table: each parameter's statistics by engine, beside least squares, and the largest `gap`
            between two engines in Monte Carlo standard errors.
        diagnostics: each sampler's smallest ESS, largest R-hat and divergences.
    """

    problem: Problem
    table: Table
    diagnostics: Table
    faults: Sequence[str]
    verdict: str
    notes: Sequence[str]
    draws: Mapping[str, Draws]
    seed: int

    @property
    def ok(self) -> bool:
        return not self.faults

    def __bool__(self) -> bool:
        return self.ok

    def parts(self) -> list[Part]:
        design = self.problem.design
        title = f"Validation of {design.formula.text}, on {design.n:,} rows"
        return [title, self.table, self.diagnostics, self.verdict, *self.faults, *self.notes]


def validate(
    problem: Problem, seed: int, draws: int, chains: int, *, blocked: bool, nuts: bool
) -> Validation:
    wanted = ("gibbs", "nuts") if nuts else ("gibbs",)
    samplers = [each for each in wanted if not problem.obstacle(each)]
    if len(samplers) + bool(problem.exact) < 2:
        raise BayesregError(
            f"With {problem.obstacle('exact') or problem.obstacle('gibbs')}, fewer than two "
            "engines apply, so there is nothing to compare. fit() runs its own convergence checks."
        )
    settings = {
        each: Settings(each, seed, draws, chains, blocked=blocked or each != "gibbs")
        for each in samplers
    }
    return compared(problem, {each: run(problem, settings[each]) for each in samplers}, seed)


def compared(problem: Problem, runs: Mapping[str, Draws], seed: int) -> Validation:
    names = convergence.parameters(problem, next(iter(runs.values())))[0]
    chains = {each: convergence.parameters(problem, draws)[1] for each, draws in runs.items()}
    measured = _measure(problem, chains)
    gaps = {(a, b): measured[a].gaps(measured[b]) for a, b in combinations(measured, 2)}
    allowed = convergence.allowed_gap(sum(each.size for each in gaps.values()))

    faults, diagnostics = [], {}
    for method, draws in runs.items():
        bulk, tail, r_hat = convergence.mixing(chains[method])
        divergences = int(np.sum(draws.stats.get("diverging", 0)))
        diagnostics[method] = (draws.size, np.fmin(bulk, tail).min(), r_hat.max(), divergences)
        faults += convergence.mixing_faults(ENGINES[method], names, chains[method], draws)
    for (a, b), each in gaps.items():
        faults += convergence.gap_faults(ENGINES[a], ENGINES[b], names, each, allowed)
    if faults and (modes := convergence.two_modes(problem) or remarks.unvisited_modes(problem)):
        faults.insert(0, modes)

    worst = np.fmax.reduce(list(gaps.values()))
    *others, last = (ENGINES[each] for each in measured)
    verdict = "Verdict: FAILED. Do not trust these samplers' draws."
    if not faults:
        verdict = (
            f"Verdict: OK. {', '.join(others)} and {last} agree. The largest gap is "
            f"{np.nanmax(worst):.1f} Monte Carlo standard errors, and chance allows {allowed:.1f}."
        )
    columns = {method: each.values for method, each in measured.items()}
    columns |= {"least_squares": _least_squares(problem, len(names)), "gap": worst}
    return Validation(
        problem,
        _table(names, columns),
        Table(list(diagnostics.values()), list(runs), ["draws", "ess", "r_hat", "divergences"]),
        faults,
        verdict,
        [remarks.against_least_squares(problem), *remarks.warnings(problem)],
        runs,
        seed,
    )


def _measure(problem: Problem, chains: Mapping[str, Array]) -> dict[str, Measured]:
    exact = {"exact": convergence.measure_exact(problem, problem.exact)} if problem.exact else {}
    if exact:
        cuts = exact["exact"].values[:, 2:]
    else:
        pooled = np.concatenate(list(chains.values()), axis=1)
        cuts = np.quantile(pooled, list(convergence.QUANTILES.values()), axis=(1, 2)).T
    return {m: convergence.measure_draws(problem, each, cuts) for m, each in chains.items()} | exact


def _least_squares(problem: Problem, rows: int) -> Array:
    """Estimates, standard errors and confidence limits, in the places of their Bayesian kin."""
    values, system = np.full((rows, len(STATISTICS)), np.nan), problem.design.system
    if system.full_rank and system.rss:
        fit = LeastSquares(problem.design)
        table = fit.coefficients()[["estimate", "std_error", "lower", "estimate", "upper"]]
        values[: len(table)] = table.to_numpy()
        if problem.normal_twin.noise.quadrature:
            values[len(table), STATISTICS.index("50%")] = 2 * np.log(fit.sigma)
    return values


def _table(names: list[str], columns: Mapping[str, Array]) -> Table:
    """Quantiles of a logarithm are shown as those of σ or ν, which is how people read them."""
    index = [(name, statistic) for name in names for statistic in STATISTICS]
    table = pd.DataFrame({name: values.ravel() for name, values in columns.items()})
    plain = {"log sigma2": ("sigma", 0.5), "log nu": ("nu", 1.0)}
    for row, (name, statistic) in enumerate(index):
        if name in plain and statistic in convergence.QUANTILES:
            index[row] = (plain[name][0], statistic)
            table.iloc[row, :-1] = np.exp(plain[name][1] * table.iloc[row, :-1])
    return Table(table.set_axis(pd.MultiIndex.from_tuples(index))).noting(
        "gap is the largest difference between two engines, in Monte Carlo standard errors. Under "
        "least_squares stand the estimate, its standard error and its confidence limits."
    )
