"""Checks on statistics of the user's own."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from bayesreg.analyses.checks.misfit import Misfit
from bayesreg.analyses.checks.replication import LARGE
from bayesreg.analyses.replicates import Replicates
from bayesreg.arrays import Array, blocks
from bayesreg.errors import BayesregError

type Statistic = Callable[[Array], float]
type Statistics = Statistic | Sequence[Statistic] | Mapping[str, Statistic] | None


def named(statistics: Statistics) -> Mapping[str, Statistic]:
    if not isinstance(statistics, Mapping):
        several = statistics if isinstance(statistics, Sequence) else filter(None, [statistics])
        statistics = {_name(each, k): each for k, each in enumerate(several, 1)}
    if not all(map(callable, statistics.values())):
        raise BayesregError('Each statistic must be a function of y, as in {"largest": np.max}.')
    return statistics


def own_check(posterior: Replicates, name: str, statistic: Statistic) -> Misfit:
    def value(y: Array) -> float:
        if np.ndim(result := statistic(y)) or not np.isfinite(result):
            raise BayesregError(
                f"The statistic {name!r} must return one finite number; got {result!r}."
            )
        return float(result)

    rows, rng = posterior.problem.design.rows("check()"), np.random.default_rng(0)
    picked = rng.integers(posterior.draws.size, size=1999 if len(rows) < LARGE else 499)
    replicated = np.empty(len(picked))
    for part in blocks(len(picked), len(rows)):
        some = posterior.some(picked[part])
        responses = some.line(rows) + some.spread(rows) * some.standard_errors(rng, len(rows))
        replicated[part] = list(map(value, responses))
    observed = value(rows.y.copy())
    fewer = min((replicated >= observed).sum(), (replicated <= observed).sum())
    return Misfit(observed, min(1.0, 2 * (1 + fewer) / (1 + len(picked))))


def _name(statistic: Statistic, position: int) -> str:
    name = getattr(statistic, "__name__", "")
    return name if name.isidentifier() else f"statistic {position}"
