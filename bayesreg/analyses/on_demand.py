"""Arrays of draws × rows that are computed only when read."""

from collections.abc import Callable
from typing import Any

import numpy as np
import xarray as xr

from bayesreg import limits, private_names
from bayesreg.arrays import Array, blocks


def on_demand(compute: Callable[[Array], Array], shape: tuple[int, ...]) -> xr.Variable:
    """`compute` takes rows' positions, and gives a row for each draw and a column for each."""
    values = private_names.lazy_xarray_data(_OnDemand(compute, shape))
    return xr.Variable(("chain", "draw", "obs"), values)


class _OnDemand(xr.backends.BackendArray):
    """A (chain, draw, obs) array, of which only the rows asked for are ever computed."""

    def __init__(self, compute: Callable[[Array], Array], shape: tuple[int, ...]) -> None:
        self.compute, self.shape, self.dtype = compute, shape, np.dtype(float)

    def __getitem__(self, key: Any) -> Any:
        return private_names.read_by_axis(key, self.shape, self._read)

    def _read(self, key: tuple[Any, ...]) -> Array:
        wanted = [np.arange(size)[each] for size, each in zip(self.shape, key, strict=True)]
        chains, draws, positions = map(np.atleast_1d, wanted)
        limits.require(
            len(chains) * len(draws) * len(positions),
            limits.NUMBERS_IN_MEMORY,
            "draws × rows to hold in memory",
            "Select some rows with .isel(obs=...). fit.loo() and fit.check() need none.",
        )
        picked = (chains[:, None] * self.shape[1] + draws).ravel()
        values = np.empty((len(picked), len(positions)))
        for part in blocks(len(positions), self.shape[0] * self.shape[1], at_least=64):
            values[:, part] = self.compute(positions[part])[picked]
        return values.reshape([len(each) for each in wanted if np.ndim(each)])
