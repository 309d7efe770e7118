"""A formula whose terms are in doubt: every subset of them is a model."""

from collections.abc import Iterable, Mapping
from typing import Any, NoReturn, Self

import numpy as np

from bayesreg import arguments
from bayesreg.analyses import remarks
from bayesreg.arguments import Seed
from bayesreg.averaging.draws import AveragedDraws
from bayesreg.averaging.fit import Average
from bayesreg.averaging.problem import AveragedProblem, averaging_prior
from bayesreg.averaging.space import Space
from bayesreg.data import inputs
from bayesreg.data.design import Design
from bayesreg.display import Part
from bayesreg.engines.draws import Draws
from bayesreg.engines.sampling import Settings, require_room
from bayesreg.errors import BayesregError, listing, warn
from bayesreg.model import Model
from bayesreg.priors.stated import Prior


def average(
    formula: str,
    data: Any,
    *,
    prior: Prior | None = None,
    model_prior: str = "uniform",
    always: str | Iterable[str] = (),
    weights: Any = None,
    draws: int = 1000,
    chains: int = 4,
    seed: Seed = None,
    reading: Mapping[str, Any] | None = None,
) -> Average:
    """Average over every subset of the formula's terms, each weighted by its posterior probability.

    A category's columns go in and out together, and an interaction comes only with its main
    effects. `data`, `weights` and `reading` are as for `Model`.

    Args:
        prior: `Prior.zellner(g)` or `Prior.zellner_siow()`. Under these a strong term drives
            weaker ones out, so the default gives each term a scale of its own.
        model_prior: `"uniform"` makes all models equally likely, and `"beta-binomial"` all sizes.
        always: terms that every model has. At most 22 others are allowed.
    """
    settings = Settings("exact", arguments.whole_seed(seed), draws, chains)
    parsed = inputs.parse_for(formula, data, weights, reading or {})
    space, prior = Space.of(parsed, model_prior, always), averaging_prior(prior)
    design = inputs.from_formula(formula, data, weights, reading or {})
    for remark in remarks.on_the_data(design):
        warn(remark)
    return AveragedModel.from_problem(AveragedProblem.over(design, prior, space)).sample(settings)


class AveragedModel(Model):
    """The `model` of an `Average`. What would speak of one model alone is refused."""

    problem: AveragedProblem

    @classmethod
    def from_design(
        cls, design: Design, prior: Prior | None, model_prior: str, always: Iterable[str]
    ) -> Self:
        """The inverse of `options`."""
        space = Space.of(design.formula, model_prior, always)
        return cls.from_problem(AveragedProblem.over(design, prior, space))

    @property
    def options(self) -> dict[str, Any]:
        """The `prior`, `model_prior` and `always` that define this average, given its design."""
        space = self.problem.mixture.space
        return {
            "prior": self.problem.stated,
            "model_prior": space.model_prior,
            "always": list(space.always),
        }

    def sample(self, settings: Settings) -> Average:
        return self.with_draws(self._draw(settings), settings)

    def _draw(self, settings: Settings) -> Draws:
        self.problem.engine(settings.method)
        require_room(self.problem, settings.chains * settings.draws)
        rng = np.random.default_rng(settings.seed)
        return self.problem.mixture.draw(rng, settings.chains, settings.draws)

    def with_draws(self, draws: Draws, settings: Settings) -> Average:
        """The average that has these draws, such as saved ones."""
        mean = self.problem.mixture.mean[: len(self.coefficients)]
        averaged = AveragedDraws(draws.beta, draws.sigma2, mean=mean)
        return Average(self, averaged, settings, remarks.reading_concerns(self.problem.design))

    def parts(self) -> list[Part]:
        return [f"Model: {self.description()}", *self.assumptions()]

    def description(self) -> str:
        count = len(self.problem.mixture.space.codes)
        return f"{count:,} model{('s' if count > 1 else '')} within {super().description()}"

    def assumptions(self) -> list[str]:
        """The priors, the forced terms and the dropped rows, in sentences."""
        slopes, space = self.problem.mixture.slopes.description, self.problem.mixture.space
        sentences = [
            f"Prior on the slopes: {slopes}. Prior on the models: {space.model_prior}.",
            (f"In every model: {listing(space.always)}." if space.always else ""),
            *remarks.on_the_rows(self.problem.design),
        ]
        return list(filter(None, sentences))

    def _refuse(self, *_: Any, **__: Any) -> NoReturn:
        raise BayesregError(
            "That is defined for one model, and this is an average of many. Pick one from "
            "models(), and make it a Model."
        )

    validate = holdout = to_pymc = prior_predictive = sensitivity = _refuse

    @property
    def prior(self) -> NoReturn:
        self._refuse()
