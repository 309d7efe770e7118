"""The only uses of other libraries' private names, for what has no public route.

Each library is imported when it is wanted, since the exact path needs none of them.
"""

from collections.abc import Callable
from typing import Any


def numba_cache_class() -> Any:
    """What `cache=True` gives a compiled function."""
    from numba.core.caching import FunctionCache

    return FunctionCache


def set_numba_cache(dispatcher: Any, cache: Any) -> None:
    dispatcher._cache = cache


def preset_statsmodels_results(results: Any, **values: Any) -> None:
    """Give attributes that it would otherwise work out when first asked."""
    results._cache.update(values)


def lazy_xarray_data(backend_array: Any) -> Any:
    """Data that is read only where it is indexed. xarray's guide for backends takes this route."""
    from xarray.core import indexing

    lazy = indexing.LazilyIndexedArray(backend_array)
    return indexing.MemoryCachedArray(indexing.CopyOnWriteArray(lazy))  # type: ignore[no-untyped-call, arg-type]


def read_by_axis(key: Any, shape: tuple[int, ...], read: Callable[..., Any]) -> Any:
    """Answer any xarray index with `read`, which takes one index for each axis."""
    from xarray.core import indexing

    return indexing.explicit_indexing_adapter(key, shape, indexing.IndexingSupport.OUTER, read)
