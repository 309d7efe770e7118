"""A regression model: a formula, its data and a prior."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, Self

from bayesreg import arguments
from bayesreg.analyses import convergence, remarks, replicates, sensitivity
from bayesreg.arguments import Seed
from bayesreg.data import inputs
from bayesreg.data.design import Design
from bayesreg.display import Part, Printable, Table
from bayesreg.engines.draws import Draws
from bayesreg.engines.problem import ENGINES, Problem
from bayesreg.engines.sampling import Settings, require_room, run
from bayesreg.errors import BayesregError, warn
from bayesreg.fit import Fit
from bayesreg.priors.distributions import StudentT
from bayesreg.priors.resolution import AnyPrior
from bayesreg.priors.resolved import ResolvedPrior

if TYPE_CHECKING:
    import xarray as xr

    from bayesreg.analyses.classical import Holdout, LeastSquares
    from bayesreg.analyses.validation import Validation


class Model(Printable):
    """y = Xβ + ε, with ε ~ N(0, σ²/w) and a prior on β and σ².

    Args:
        formula: such as `"time ~ dose"`, or `"time ~ 0 + dose"` for a line through the origin.
        data: a pandas, Polars or Arrow table, a dict of columns, a file's path or a Dask frame.
            Rows that lack a value in a used column are dropped, with a warning.
        prior: a `Prior`, or another model's `.prior`. The default follows the data's units.
        weights: precision weights, as a column name or an array.
        errors: `StudentT()` for errors that are robust to outliers.
        reading: options for `read_table`, when `data` is a path.
    """

    problem: Problem

    def __init__(
        self,
        formula: str,
        data: Any,
        *,
        prior: AnyPrior = None,
        weights: Any = None,
        errors: StudentT | None = None,
        reading: Mapping[str, Any] | None = None,
    ) -> None:
        self.problem = _stated(
            inputs.from_formula(formula, data, weights, reading or {}), prior, errors
        )

    @classmethod
    def from_problem(cls, problem: Problem) -> Self:
        model = cls.__new__(cls)
        model.problem = problem
        return model

    @property
    def formula(self) -> str:
        return self.problem.design.formula.text

    @property
    def n(self) -> int:
        """The number of rows used."""
        return self.problem.design.n

    @property
    def coefficients(self) -> tuple[str, ...]:
        """The coefficients' names, intercept first."""
        return self.problem.design.names

    @property
    def prior(self) -> ResolvedPrior:
        """The prior as resolved, in numbers. `loo` holds it fixed."""
        return self.problem.prior

    def with_prior(self, prior: AnyPrior) -> Self:
        """The same model under another prior, without reading the data again."""
        return self.from_problem(self.problem.under(prior))

    def fit(
        self,
        method: str = "auto",
        *,
        draws: int = 1000,
        chains: int = 4,
        seed: Seed = None,
        burn_in: int = 500,
        thin: int = 1,
        blocked: bool = True,
        target_accept: float = 0.9,
    ) -> Fit:
        """Find the posterior.

        Args:
            method: `"exact"`, `"gibbs"` or `"nuts"`. `"auto"` takes the first that applies.
            draws: how many to keep from each chain.
            burn_in: the sweeps that Gibbs discards, or that NUTS tunes on.
            thin: Gibbs keeps one sweep in so many.
            blocked: Gibbs draws all coefficients at once. `False` takes them one at a time.
            target_accept: NUTS takes smaller steps as this nears 1.
        """
        engine = self.problem.engine(arguments.choice("method", method, ("auto", *ENGINES)))
        seed = arguments.whole_seed(seed)
        return self.sample(
            Settings(engine, seed, draws, chains, burn_in, thin, blocked, target_accept)
        )

    def sample(self, settings: Settings) -> Fit:
        """Fit with settings already checked, such as another fit's."""
        draws = self._draw(settings)
        faults = convergence.faults(self.problem, draws, settings)
        if settings.method == "nuts" and (modes := remarks.unvisited_modes(self.problem)):
            faults.append(modes)
        concerns = [*remarks.warnings(self.problem), *([" ".join(faults)] if faults else [])]
        for concern in concerns:
            warn(concern)
        return Fit(
            self, draws, settings, [*remarks.reading_concerns(self.problem.design), *concerns]
        )

    def _draw(self, settings: Settings) -> Draws:
        return run(self.problem, settings)

    def validate(
        self,
        seed: Seed = None,
        *,
        draws: int = 2500,
        chains: int = 4,
        blocked: bool = True,
        nuts: bool = True,
    ) -> "Validation":
        """Set Gibbs, NUTS and the exact posterior against each other, beside least squares."""
        from bayesreg.analyses.validation import validate

        seed = arguments.whole_seed(seed)
        return validate(self.problem, seed, draws, chains, blocked=blocked, nuts=nuts)

    def ols(self) -> "LeastSquares":
        """The classical fit, which takes no notice of the prior."""
        from bayesreg.analyses.classical import LeastSquares

        return LeastSquares(self.problem.design)

    def holdout(
        self,
        others: "Model | Mapping[str, Model] | None" = None,
        *,
        name: str | None = None,
        train: float = 2 / 3,
        replicates: int = 100,
        splits: Any = None,
        seed: Seed = None,
    ) -> "Holdout":
        """Test errors over repeated train/test splits, by least squares and by the posterior mean.

        Args:
            others: a model, or models by name, to score on the same splits.
            name: what to call this model. By default, its formula.
            train: the training rows in each split, as a count or a share.
            splits: in place of random splits, each replicate's training rows by position.
        """
        from bayesreg.analyses.classical import holdout

        rivals = {others.formula: others} if isinstance(others, Model) else others or {}
        if not isinstance(rivals, Mapping) or not all(
            isinstance(m, Model) for m in rivals.values()
        ):
            raise BayesregError("holdout compares this model with a Model, or a dict of them.")
        if (name := name or self.formula) in rivals:
            raise BayesregError(
                f"Two models are named {name!r}. Pass the others as a dict by name."
            )
        problems = {label: each.problem for label, each in {name: self, **rivals}.items()}
        return holdout(problems, train=train, replicates=replicates, splits=splits, seed=seed)

    def to_pymc(self) -> Any:
        """An ordinary `pm.Model`, with `beta`, `sigma2`, the data `X` and the observed `y`."""
        from bayesreg.engines.textbook import build

        return build(self.problem)

    def prior_predictive(self, draws: int = 1000, *, seed: Seed = None) -> "xr.DataTree":
        """Draws of the parameters and the response from the prior alone, for ArviZ."""
        from bayesreg.analyses.arviz_output import prior_data

        require_room(self.problem, arguments.count("draws", draws))
        return prior_data(replicates.from_prior(self.problem, arguments.whole_seed(seed), draws))

    def sensitivity(
        self,
        priors: Iterable[AnyPrior] | Mapping[str, AnyPrior] | None = None,
        *,
        scales: Iterable[float] | None = None,
        term: str | None = None,
        prob: float = 0.95,
        elpd: bool = True,
    ) -> Table:
        """One coefficient's estimate, interval and Bayes factor, and the elpd, prior by prior.

        Args:
            priors: the priors to try, as a list or a dict by name.
            scales: in their place, multiples of the slopes' prior sd. By default, 0.01 to 100.
            term: a coefficient, by default the first slope. For a term with several, the Bayes
                factor is for them all, and the estimate for the first.
            elpd: `False` leaves out the one column that needs a pass over the rows.
        """
        return sensitivity.sweep(self.problem, scales, priors, term, prob, elpd)

    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any:
            hint = (
                f" Call .fit() first: model.fit().{name}"
                if name in vars(Fit) and name[0] != "_"
                else ""
            )
            raise AttributeError(f"A Model has no attribute {name!r}.{hint}")

    def parts(self) -> list[Part]:
        design = self.problem.design
        said = [*remarks.on_the_rows(design), *remarks.reading_concerns(design)]
        return [f"Model: {self.description()}", *said, self.prior.table()]

    def description(self) -> str:
        """The formula, the rows and the errors, in a line."""
        rows = "weighted rows" if self.problem.design.weights_column else "rows"
        line, df_prior = f"{self.formula}, on {self.n:,} {rows}", self.problem.df_prior
        return f"{line}, with Student-t errors, {df_prior}" if df_prior else line


def rls(
    x: Any, y: Any, *, prior: AnyPrior = None, weights: Any = None, errors: StudentT | None = None
) -> Model:
    """Simple linear regression (*regressão linear simples*), y = β₀ + β₁x, from arrays.

    A 1-D `x` gives the coefficient `x`, or the Series' name. A 2-D `x` gives `x1`, `x2`, …, or
    the frame's names.
    """
    design = inputs.from_arrays(x, y, weights, intercept=True)
    return Model.from_problem(_stated(design, prior, errors))


def rpo(
    x: Any, y: Any, *, prior: AnyPrior = None, weights: Any = None, errors: StudentT | None = None
) -> Model:
    """Regression through the origin (*regressão pela origem*), y = β₁x. Arguments as for `rls`."""
    design = inputs.from_arrays(x, y, weights, intercept=False)
    return Model.from_problem(_stated(design, prior, errors))


def _stated(design: Design, prior: AnyPrior, errors: StudentT | None) -> Problem:
    problem = Problem.of(design, prior, errors)
    for remark in remarks.on_the_data(design):
        warn(remark)
    return problem
