"""A problem whose posterior is a mixture of models, which none of the three engines can take."""

from dataclasses import dataclass

from bayesreg.averaging.mixture import ModelMixture
from bayesreg.averaging.space import Space
from bayesreg.data.design import Design
from bayesreg.engines.problem import Problem
from bayesreg.errors import BayesregError
from bayesreg.priors.resolution import AnyPrior
from bayesreg.priors.stated import Prior, Zellner, ZellnerSiow
from bayesreg.progress import working


@dataclass(frozen=True)
class AveragedProblem(Problem):
    """Its `prior` is the reference prior on all the terms: a stand-in, which gives the checks their
    residuals. Being flat, it has neither draws nor a density to mistake for the average's own.
    """

    mixture: ModelMixture

    @classmethod
    def over(cls, design: Design, prior: AnyPrior, space: Space) -> "AveragedProblem":
        stated = averaging_prior(prior)
        space.require_separable(design.coding)
        if stated is None:
            space.require_common_mean(design.coding)
        with working("Weighing every model"):
            mixture = ModelMixture.of(design, space, stated)
        full = Problem.of(design, Prior.reference())
        return cls(design, full.prior, None, full.default, stated, None, mixture)

    def on(self, design: Design) -> "AveragedProblem":
        """The prior is not held fixed: it follows all the rows."""
        return self.over(design, self.stated, self.mixture.space)

    extended = on

    def under(self, prior: AnyPrior) -> "AveragedProblem":
        return self.over(self.design, prior, self.mixture.space)

    def obstacle(self, method: str) -> str:
        return "a mixture of models"

    def engine(self, method: str) -> str:
        if method not in ("auto", "exact"):
            raise BayesregError(f"An average is found by enumeration, not by method={method!r}.")
        return "exact"


def averaging_prior(prior: object) -> Zellner | ZellnerSiow | None:
    if prior is not None and not isinstance(prior, Zellner | ZellnerSiow):
        raise BayesregError(
            "Averaging takes the default prior, Prior.zellner(g) or Prior.zellner_siow(), since "
            f"each model needs a prior of its own; got {' '.join(repr(prior).split())[:200]}."
        )
    return prior
