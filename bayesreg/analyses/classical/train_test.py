"""Models compared by their errors on rows left out, over repeated train/test splits."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from bayesreg import arguments
from bayesreg.analyses.classical import accuracy
from bayesreg.analyses.classical.accuracy import METRICS
from bayesreg.analyses.classical.refits import Refits
from bayesreg.analyses.classical.splits import RandomSplits, supplied
from bayesreg.analyses.classical.summary import QUARTILES
from bayesreg.analyses.comparison import require_same_data
from bayesreg.arguments import Seed
from bayesreg.arrays import Array
from bayesreg.display import Frame, Part, Printable, Table
from bayesreg.engines.problem import Problem
from bayesreg.errors import BayesregError, unknown_name, warn


@dataclass(frozen=True, eq=False, repr=False)
class Holdout(Printable):
    """Test errors over repeated splits, the same splits for every model.

    Attributes:
        replicates: each metric, by model, method (`least_squares` or `bayes`) and replicate.
        splits: each replicate's training rows, by position. They can be passed as `splits=`.
        skipped: why a replicate could not be scored, by its number.
        scale: what the errors are errors in.
    """

    replicates: Table
    splits: Iterable[Array]
    skipped: Mapping[int, str]
    scale: str
    seed: int
    notes: Sequence[str]

    def scores(self, metric: str = "mse") -> pd.DataFrame:
        """One metric: a row for each replicate, and a column for each model and method."""
        values = self.replicates[arguments.choice("metric", str(metric).lower(), METRICS)]
        return Frame({pair: values[pair] for pair in self._pairs}).rename_axis(
            columns=["model", "method"]
        )

    def summary(self) -> Table:
        """R's six numbers, for each model, method and metric."""
        rows = {
            (*pair, metric): _six_numbers(values.to_numpy())
            for pair in self._pairs
            for metric, values in self.replicates.loc[pair].items()
        }
        return self._table(rows, ["model", "method", "metric"])

    def paired(self, metric: str = "mse", baseline: str | None = None) -> pd.DataFrame:
        """The other models' `scores` less the baseline's, each method against itself.

        The baseline is the first model unless it is named.
        """
        scores, baseline = self.scores(metric), self._baseline(baseline)
        rivals = [(m, how) for m, how in self._pairs if m != baseline and (baseline, how) in scores]
        return scores[rivals] - scores[[(baseline, how) for _, how in rivals]].to_numpy()

    def differences(self, metric: str = "mse", baseline: str | None = None) -> Table:
        """The six numbers of the `paired` differences, and how often each model `wins`."""
        rows = {
            pair: _six_numbers(gaps.to_numpy())
            | {"wins": np.nan if gaps.hasnans else (gaps < 0).mean()}
            for pair, gaps in self.paired(metric, baseline).items()
        }
        if not rows:
            raise BayesregError(
                "Differences need two models scored by the same method: model.holdout(other)."
            )
        return self._table(rows, ["model", "method"]).noting(
            f"{metric} less that of {self._baseline(baseline)}, split by split; wins is the share "
            "of splits where it is smaller. Splits share rows, so this spread is no standard error."
        )

    def parts(self) -> list[Part]:
        return [
            f"Errors in {self.scale} on the test rows of {len(self.scores()):,} splits",
            self.summary(),
            *([self.differences()] if self.paired().size else []),
            *self.notes,
        ]

    def _baseline(self, name: str | None) -> str:
        models = dict(self._pairs)
        if name is not None and name not in models:
            raise unknown_name("model", name, models, owner="This comparison")
        return next(iter(models)) if name is None else name

    @property
    def _pairs(self) -> list[tuple[str, str]]:
        return list(self.replicates.index.droplevel("replicate").unique())

    @staticmethod
    def _table(rows: Mapping[Any, dict[str, float]], levels: list[str]) -> Table:
        return Table(list(rows.values()), _in_order(list(rows), levels))


def holdout(
    problems: Mapping[str, Problem],
    *,
    train: float = 2 / 3,
    replicates: int = 100,
    splits: Any = None,
    seed: Seed = None,
) -> Holdout:
    """Refit each problem to each training set, learning its coding and default prior anew."""
    designs = {name: problem.design for name, problem in problems.items()}
    n = min(len(design.rows("holdout()")) for design in designs.values())
    require_same_data(designs)
    seed = arguments.whole_seed(seed)
    chosen = RandomSplits.of(n, train, replicates, seed) if splits is None else supplied(splits, n)
    fewest = chosen.size if isinstance(chosen, RandomSplits) else min(map(len, chosen))
    # Where a left side is not one-to-one, every model has that same left side.
    back = all(design.log_jacobian is not None for design in designs.values())
    models = [Refits(name, problem, fewest, back) for name, problem in problems.items()]
    for model in models:
        if not model.methods:
            raise BayesregError(" ".join(filter(None, model.notes())))

    scored, skipped = {}, {}
    for replicate, training in enumerate(chosen):
        try:
            scored[replicate] = _score(models, training, n, seed + replicate)
        except BayesregError as error:
            skipped[replicate] = str(error)
    if not scored:
        raise BayesregError(f"No split could be scored. In the first, {skipped[0]}")
    if remark := _skipping(skipped, len(scored)):
        warn(remark)

    labels = [(each.name, method, k) for each in models for method in each.methods for k in scored]
    values = np.transpose(list(scored.values()), (2, 0, 1)).reshape(-1, len(METRICS))
    table = Table(values, _in_order(labels, ["model", "method", "replicate"]), list(METRICS))
    formulas = [design.formula for design in designs.values()]
    notes = [
        *accuracy.notes(bool(table["mape"].isna().any())),
        (
            "Predictions of a transformed response are transformed back, which makes them medians."
            if back and any(each.response.operation != "column" for each in formulas)
            else ""
        ),
        (
            "Weights enter the fits, and every test row counts alike."
            if any(design.weights_column is not None for design in designs.values())
            else ""
        ),
        *(note for model in models for note in model.notes()),
        remark,
    ]
    scale = formulas[0].response_column if back else formulas[0].response.label
    return Holdout(table, chosen, skipped, scale, seed, tuple(filter(None, notes)))


def _score(models: Sequence[Refits], train: Array, n: int, seed: int) -> Array:
    """A row for each metric, and a column for each model and method."""
    test, predictions = np.delete(np.arange(n), train), []
    for model in models:
        try:
            y, predicted = model.predict(train, test, seed)
        except BayesregError as error:
            raise BayesregError(f"{model.name} fails: {error}") from None
        predictions.append(predicted)
    return accuracy.scores(y, np.concatenate(predictions))


def _skipping(skipped: Mapping[int, str], scored: int) -> str:
    if not skipped:
        return ""
    first, reason = next(iter(skipped.items()))
    return (
        f"{len(skipped):,} of {len(skipped) + scored:,} splits were left out for every model, so "
        f"the rest are not a fair sample of splits. In split {first}, {reason}"
    )


def _six_numbers(values: Array) -> dict[str, float]:
    """NaN if any value is: a mean of the other splits would hide that."""
    numbers = dict(zip(QUARTILES, np.quantile(values, list(QUARTILES.values())), strict=True))
    numbers["mean"] = values.mean()
    return {name: numbers[name] for name in ("min", "q1", "median", "mean", "q3", "max")}


def _in_order(labels: Sequence[tuple[Any, ...]], names: list[str]) -> pd.MultiIndex:
    """Levels in order of appearance, since pandas warns on partial look-ups in unsorted codes."""
    levels = [list(dict.fromkeys(each)) for each in zip(*labels, strict=True)]
    codes = [
        pd.Index(level).get_indexer(each)
        for level, each in zip(levels, zip(*labels, strict=True), strict=True)
    ]
    return pd.MultiIndex(levels, codes, names=names)
