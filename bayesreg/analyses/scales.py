"""Naming the scale of predictive draws, so that xarray will not pool y with log(y)."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any, Self

import pandas as pd
import xarray as xr

from bayesreg.errors import BayesregError, listing


def on_scale(draws: xr.Dataset, scale: str) -> xr.Dataset:
    return draws.assign_coords(scale=scale).set_xindex("scale", Scale)


class _AnyDimension:
    """ArviZ rebuilds each index that is not along a sample dimension, and a scalar's it cannot."""

    def __eq__(self, other: object) -> bool:
        return True


class Scale(xr.Index):
    """The index of a scalar coordinate. `az.weight_predictions` itself checks nothing."""

    dim = _AnyDimension()

    def __init__(self, name: str) -> None:
        self.name = name

    @classmethod
    def from_variables(cls, variables: Mapping[Any, xr.Variable], *, options: Any) -> Self:
        (variable,) = variables.values()
        return cls(str(variable.values))

    def to_pandas_index(self) -> pd.Index:
        return pd.Index([self.name])

    def equals(self, other: xr.Index, *, exclude: frozenset[Hashable] | None = None) -> bool:
        """Arithmetic across scales is allowed, since it may well be what converts one."""
        return isinstance(other, Scale)

    @classmethod
    def concat(cls, indexes: Sequence[Self], dim: Hashable, positions: Any = None) -> Self:
        if len(names := dict.fromkeys(each.name for each in indexes)) > 1:
            raise BayesregError(
                f"These draws are on different scales, {listing(names)}, so they cannot be pooled. "
                "Put them on one, and then remove its label with .drop_vars('scale')."
            )
        raise NotImplementedError  # xarray then joins the labels as plain values
