"""Least squares for every model, from the full model's triangular factor alone.

The models are the leaves of a tree that decides one term at each level. Taking the next term in
strikes out the factor's first rows and columns. Leaving it out strikes out the columns, and a QR
restores the triangle. Most nodes are near the leaves, where the triangles are tiny.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from bayesreg import limits
from bayesreg.arrays import Array, blocks
from bayesreg.averaging.space import Space
from bayesreg.data.design import Design
from bayesreg.data.reduction import dependent_columns
from bayesreg.errors import BayesregError, listing

MOST_STEPS = 50_000_000_000
_LEAST_DF = 3  # with fewer, no coefficient has a posterior sd


@dataclass(frozen=True)
class Standardised:
    """The regression with any intercept taken out, and y scaled to unit length.

    With slopes θ for these columns, β = base + unit·(lift·θ). At given θ, β has the sd σ·base_sd,
    which like `base` is 0 for all but the intercept.
    """

    factor: Array  # of the slopes' columns and y
    lift: Array
    unit: Array
    base: Array
    base_sd: Array
    spread: float  # the length of y
    df: int  # the rows, less one for an intercept
    columns: dict[str, list[int]]  # each term's, in `factor`

    @classmethod
    def of(cls, design: Design) -> "Standardised":
        _require_residuals(design)
        system, first, p = design.system, int(design.formula.intercept), len(design.names)
        whole = np.block([[system.R, system.r[:, None]], [np.zeros(p), system.rss**0.5]])
        lengths = np.linalg.norm(whole[first:, first:], axis=0)
        lift, base, base_sd = np.eye(p)[:, first:], np.zeros(p), np.zeros(p)
        if first:
            means = whole[0, 1:] / whole[0, 0]
            lift[0], base[0], base_sd[0] = -means[:-1], means[-1], 1 / abs(whole[0, 0])
        lift /= lengths[:-1]
        sizes = np.abs(lift).max(axis=1).clip(base_sd)  # taken out, so that no square overflows
        terms = list(design.coding.terms.items())[first:]
        return cls(
            factor=whole[first:, first:] / lengths,
            lift=lift / sizes[:, None],
            unit=sizes * lengths[-1],
            base=base,
            base_sd=base_sd,
            spread=float(lengths[-1]),
            df=design.n - first,
            columns={term: [j - first for j in positions] for term, positions in terms},
        )


@dataclass(frozen=True)
class Subsets:
    """Models that are decided up to some term, with one in each row of every array."""

    codes: Array
    sizes: Array  # the columns taken in
    factor: Array  # of the undecided columns and y, less what the columns taken in explain
    recipes: Array  # each of those remainders, as coefficients on the design's columns
    variances: Array  # the estimates' sampling variances, in units of σ²

    @property
    def unexplained(self) -> Array:
        """1 − R², without the subtraction."""
        return np.minimum(self.factor[:, -1, -1] ** 2, 1)

    @property
    def estimates(self) -> Array:
        return -self.recipes[:, :, -1]

    def taking(self, width: int, bit: int) -> "Subsets":
        head = self.factor[:, :width]
        inverse = 1 / head[:, :, :1] if width == 1 else np.linalg.inv(head[:, :, :width])
        root = self.recipes[:, :, :width] @ inverse
        return Subsets(
            self.codes | bit,
            self.sizes + width,
            self.factor[:, width:, width:],
            self.recipes[:, :, width:] - root @ head[:, :, width:],
            self.variances + np.einsum("mij,mij->mi", root, root),
        )

    def leaving(self, width: int) -> "Subsets":
        factor = np.linalg.qr(self.factor[:, :, width:], mode="r")
        return replace(self, factor=factor, recipes=self.recipes[:, :, width:])

    def __getitem__(self, rows: slice | Array) -> "Subsets":
        return Subsets(*(each[rows] for each in vars(self).values()))

    def __add__(self, other: "Subsets") -> "Subsets":
        pairs = zip(vars(self).values(), vars(other).values(), strict=True)
        return Subsets(*map(np.concatenate, pairs))


def every_subset(data: Standardised, space: Space) -> Iterator[Subsets]:
    """All the models, in batches of bounded size."""
    # Wide terms go first, where there are few nodes.
    order = [*space.always, *sorted(space.bits, key=lambda term: -len(data.columns[term]))]
    _require_time(data, space, order[len(space.always) :])

    def decided(nodes: Subsets, terms: Sequence[str], settled: int) -> Iterator[Subsets]:
        if not terms:
            yield nodes
            return
        term, *rest = terms
        width, bit = len(data.columns[term]), space.bits.get(term, 0)
        needs, needed_by = space.needs(term) & settled, space.needed_by(term)
        for part in blocks(len(nodes.codes), nodes.recipes[0].size):
            some = nodes[part]
            able = some[some.codes & needs == needs] if needs else some
            children = able.taking(width, bit)
            if bit:
                able = some[some.codes & needed_by == 0] if needed_by else some
                children += able.leaving(width)
            yield from decided(children, rest, settled | bit)

    columns = [j for term in order for j in data.columns[term]]
    nothing = np.zeros(1, dtype=np.int32)
    root = Subsets(
        codes=nothing,
        sizes=nothing,
        factor=np.linalg.qr(data.factor[None, :, [*columns, -1]], mode="r"),
        recipes=np.pad(data.lift[None, :, columns], [(0, 0), (0, 0), (0, 1)]),
        variances=np.zeros((1, len(data.lift))),
    )
    return decided(root, order, 0)


def _require_time(data: Standardised, space: Space, optional: Sequence[str]) -> None:
    widths = np.array([len(data.columns[term]) for term in optional], dtype=float)
    undecided = widths[::-1].cumsum()[::-1] + 1
    nodes = np.minimum(2.0 ** np.arange(len(widths)), len(space.codes))
    steps = nodes @ (undecided * (undecided**2 + widths * len(data.lift)))
    advice = "The terms have too many columns. Merge levels, or force terms in with always=."
    limits.require(steps, MOST_STEPS, "steps to fit every model", advice)


def _require_residuals(design: Design) -> None:
    system, p = design.system, len(design.names)
    if design.n < (least := max(p + 1, _LEAST_DF + design.formula.intercept)):
        raise BayesregError(
            f"Too few rows to average over models: {design.n}, for {p} coefficients. It takes "
            f"{least}. Add rows, or drop terms."
        )
    if not system.full_rank:
        names = listing(design.names[j] for j in dependent_columns(system.R, design.n))
        raise BayesregError(
            f"Averaging needs independent columns, and these are collinear or constant: {names}. "
            + (design.empty_cells or "Drop one of them.")
        )
    if not system.rss:
        raise BayesregError(
            "The terms fit the response perfectly, so there is no noise to weigh models against. "
            "Is the response constant, or computed from the predictors?"
        )
