"""Running whichever engine was asked for."""

from dataclasses import dataclass

import numpy as np

from bayesreg import arguments, limits
from bayesreg.engines import interrupts
from bayesreg.engines.draws import Draws
from bayesreg.engines.problem import ENGINES, Problem
from bayesreg.errors import BayesregError
from bayesreg.progress import working

_LEAST = {"seed": 0, "draws": 4, "chains": 1, "burn_in": 0, "thin": 1}


@dataclass(frozen=True)
class Settings:
    """All that it takes to repeat a run."""

    method: str
    seed: int
    draws: int = 1000
    chains: int = 4
    burn_in: int = 500
    thin: int = 1
    blocked: bool = True
    target_accept: float = 0.9

    def __post_init__(self) -> None:
        arguments.choice("method", self.method, ENGINES)
        arguments.probability("target_accept", self.target_accept)
        for name, least in _LEAST.items():
            object.__setattr__(self, name, arguments.count(name, getattr(self, name), least=least))
        limits.require(self.chains, limits.CHAINS, "chains", "Run fewer, longer chains.")
        sweeps = self.chains * (self.burn_in + self.draws * self.thin)
        limits.require(
            sweeps, limits.SWEEPS, "draws, counting burn-in and thinning", "Ask for fewer."
        )
        if self.method != "gibbs" and (self.thin != 1 or not self.blocked):
            raise BayesregError("thin= and blocked= are options of method='gibbs'.")


def require_room(problem: Problem, draws: int) -> None:
    size = draws * (len(problem.design.names) + 2)
    limits.require(size, limits.NUMBERS_IN_MEMORY, "draws × parameters", "Ask for fewer draws.")


def run(problem: Problem, settings: Settings) -> Draws:
    chains, draws, rng = settings.chains, settings.draws, np.random.default_rng(settings.seed)
    require_room(problem, chains * draws)
    if settings.method == "exact":
        return problem.normal_twin.draw(rng, chains, draws)
    if settings.method == "nuts":
        with working("Compiling and running NUTS"), interrupts.never_lost():
            from bayesreg.engines import nuts

            tune = max(settings.burn_in, 1)
            return nuts.sample(problem, rng, chains, draws, tune, settings.target_accept)
    with working("Running Gibbs"), interrupts.never_lost():
        from bayesreg.engines import gibbs, robust_gibbs
        from bayesreg.engines.chains import Schedule

        schedule = Schedule(draws, settings.burn_in, settings.thin)
        if not problem.errors:
            return gibbs.sample(problem, rng, chains, schedule, blocked=settings.blocked)
        if not settings.blocked:
            raise BayesregError("blocked=False is for Normal errors only.")
        return robust_gibbs.sample(problem, rng, chains, schedule)
