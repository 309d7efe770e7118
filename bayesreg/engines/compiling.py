"""Numba's compiler, with a cache on disk that can save time but never change an answer."""

import hashlib
from contextlib import suppress
from pathlib import Path
from types import FunctionType
from typing import Any, cast

import numba

from bayesreg.private_names import numba_cache_class, set_numba_cache


def compiled[F](function: F) -> F:
    """Numba compiles the function when it is first called, and keeps the result on disk."""
    dispatcher = numba.njit(nogil=True, error_model="numpy")(function)
    with suppress(RuntimeError):  # no folder can be written, so each process compiles afresh
        set_numba_cache(dispatcher, _Cache(_named_for_its_sources(cast(FunctionType, function))))
    return cast(F, dispatcher)


def compile_now(function: Any, arguments: tuple[Any, ...]) -> None:
    """Compile for a first call with these arguments, without making it."""
    if numba.extending.is_jitted(function) and not function.overloads:
        function.compile(tuple(map(numba.typeof, arguments)))


class _Cache(numba_cache_class()):  # type: ignore[misc]
    """What cannot be read is compiled again, and what cannot be written is not kept."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            return super().load_overload(signature, context)
        except Exception:  # a damaged pickle can raise anything
            self._forget()
            return None

    def save_overload(self, signature: Any, code: Any) -> None:
        try:
            super().save_overload(signature, code)
        except Exception:  # the disk is full, or the index is damaged and cannot be replaced
            self._forget()

    def _forget(self) -> None:
        with suppress(OSError):
            self.flush()


def _named_for_its_sources(function: FunctionType) -> FunctionType:
    """A copy whose name, and so its files in the cache, changes with any compiled code beside it.

    Numba watches a function's own file only, though it builds in all that the function calls.
    """
    files = sorted(Path(function.__code__.co_filename).parent.glob("*.py"))
    sources = [source for source in map(Path.read_bytes, files) if b"@compiled" in source]
    digest = hashlib.sha256(b"".join(sources)).hexdigest()[:12]
    copy = FunctionType(function.__code__, function.__globals__)
    copy.__qualname__ = f"{function.__qualname__}-{digest}"
    return copy
