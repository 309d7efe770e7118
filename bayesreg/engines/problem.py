"""A design, a resolved prior and a law for the errors: all that defines a posterior."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from bayesreg.arrays import Array
from bayesreg.data.design import Design
from bayesreg.data.reduction import System
from bayesreg.engines.exact import Exact
from bayesreg.errors import BayesregError
from bayesreg.priors.defaults import Default, default_for
from bayesreg.priors.distributions import StudentT
from bayesreg.priors.outliers import tie_ratio
from bayesreg.priors.resolution import AnyPrior, resolve
from bayesreg.priors.resolved import ResolvedPrior
from bayesreg.priors.tails import DfPrior, EstimatedDf, KnownDf
from bayesreg.priors.variance import OtherVariance

ENGINES = {"exact": "the exact engine", "gibbs": "Gibbs", "nuts": "NUTS"}


@dataclass(frozen=True)
class Problem:
    design: Design
    prior: ResolvedPrior
    errors: StudentT | None
    default: Default
    stated: AnyPrior  # the prior as the user gave it
    df_prior: DfPrior | None  # under Student-t errors

    @classmethod
    def of(
        cls,
        design: Design,
        prior: AnyPrior,
        errors: StudentT | None = None,
        df_prior: DfPrior | None = None,
    ) -> "Problem":
        if errors is not None and not isinstance(errors, StudentT):
            raise BayesregError(f"errors must be None or StudentT(...); got {errors!r}.")
        default = default_for(design, robust=errors is not None)
        if errors and df_prior is None:
            df_prior = _df_prior(design, errors)
        return cls(design, resolve(prior, design, default), errors, default, prior, df_prior)

    def on(self, design: Design) -> "Problem":
        """The same prior, held fixed, on other rows in the same coding."""
        return Problem.of(design, self.prior, self.errors, self.df_prior)

    def extended(self, design: Design) -> "Problem":
        """On more rows. What was stated is held fixed, and the defaults follow all the rows."""
        if self.prior.defaults:
            return Problem.of(design, self.stated, self.errors)
        return Problem.of(design, self.prior, self.errors)

    def under(self, prior: AnyPrior) -> "Problem":
        """The same data, not reduced again, under another prior."""
        return replace(self, prior=resolve(prior, self.design, self.default), stated=prior)

    @property
    def labels(self) -> list[str]:
        """The coefficients as ArviZ labels them."""
        return [f"beta[{name}]" for name in self.design.names]

    @property
    def system(self) -> System:
        """The least squares problem, with outliers set aside if the errors are Student-t."""
        return self.default.system

    @cached_property
    def normal_twin(self) -> Exact:
        """The exact posterior of this problem or, if it has none, of a Normal one much like it.

        Making it is what finds an improper posterior, and samplers take their scales from it.
        """
        if self.prior.flat.all() and (cells := self.design.empty_cells):
            raise BayesregError(f"Under a flat prior there is no posterior. {cells}")
        return Exact.of(self.system, self.prior.with_normal_stand_ins())

    @property
    def exact(self) -> Exact | None:
        return None if self.obstacle("exact") else self.normal_twin

    def require_exact(self, purpose: str) -> Exact:
        if obstacle := self.obstacle("exact"):
            raise BayesregError(
                f"{purpose} needs the exact engine, which cannot take {obstacle}. loo() compares "
                "such models."
            )
        if self.normal_twin.noise.is_zero:
            raise BayesregError(f"{purpose} is undefined for a perfect fit, where σ = 0.")
        return self.normal_twin

    def obstacle(self, method: str) -> str | None:
        """What this engine cannot take, if anything."""
        if method != "nuts" and self.prior.others:
            return "a PreliZ prior on a coefficient"
        if method == "exact":
            return "Student-t errors" if self.errors else None
        if method == "gibbs" and isinstance(self.prior.variance, OtherVariance):
            return f"a PreliZ prior on {self.prior.variance.parameter}"
        return "a perfect fit" if self.normal_twin.noise.is_zero else None

    def engine(self, method: str) -> str:
        """The engine that `method` asks for, which must be able to take this problem."""
        able = (each for each in ENGINES if not self.obstacle(each))
        if method != "auto" and not self.obstacle(method):
            return method
        if method == "auto" and (first := next(able, None)):
            return first
        if self.errors and self.normal_twin.noise.is_zero:
            raise BayesregError(
                "Apart from any outliers, the rows lie exactly on one line, so Student-t errors "
                "have no scale to estimate. Use Normal errors, or give sigma2 an InverseGamma."
            )
        refusing = "nuts" if method == "auto" else method
        advice = " or ".join(f"method={each!r}" for each in able) or "Normal errors and priors"
        raise BayesregError(
            f"With {self.obstacle(refusing)}, {ENGINES[refusing]} does not apply. Use {advice}."
        )

    def dispersed_variances(self, chains: int) -> Array:
        """A start for each chain, spread more widely than the posterior."""
        centre, spread = self.normal_twin.noise.log_moments()
        steps = np.linspace(-2, 2, chains) if chains > 1 else np.zeros(1)
        return np.exp(centre + min(spread, 5) * steps)


def _df_prior(design: Design, errors: StudentT) -> DfPrior:
    if errors.df:
        return KnownDf(errors.df)
    ties = tie_ratio(design.rows("StudentT errors"))
    return EstimatedDf.default(design.system.residual_df, ties)
