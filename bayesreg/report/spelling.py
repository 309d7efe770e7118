"""Values as Python source that builds them again, to the last digit. Text goes through `repr`."""

import dataclasses
import re
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from bayesreg.priors.distributions import Normal, is_preliz
from bayesreg.priors.stated import Conjugate, Prior, Zellner

_WIDTH = 84

# What a script must import, by the prefix that shows it is used.
_IMPORTS = {
    "np": "import numpy as np",
    "pd": "import pandas as pd",
    "pz": "import preliz as pz",
    "br": "import bayesreg as br",
}


class Source(str):
    """Python source, to be passed on as it is."""


def spelt(value: Any) -> str:
    match value:
        case Source():
            return value
        case np.generic():
            return spelt(value.item())
        case np.ndarray():
            return call("np.array", value.tolist(), **({} if value.size else {"dtype": "float"}))
        case float() if not np.isfinite(value):
            return call("float", str(value))
        case None | int() | float() | str():
            return repr(value)
        case Mapping():
            return _bracketed("{", (f"{spelt(k)}: {spelt(v)}" for k, v in value.items()), "}")
        case tuple():
            return _bracketed("(", map(spelt, value), ",)" if len(value) == 1 else ")")
        case list():
            return _bracketed("[", map(spelt, value), "]")
        case Normal():
            return call("br.Normal", value.mean, sd=value.sd)
        case Prior():
            return _prior(value)
    return _preliz(value) if is_preliz(value) else _instance(value)


def call(function: str, /, *arguments: Any, **keywords: Any) -> Source:
    named = (f"{name}={spelt(value)}" for name, value in keywords.items())
    return Source(_bracketed(f"{function}(", [*map(spelt, arguments), *named], ")"))


def imports(script: str) -> list[str]:
    """The import lines that a script made of spelt values needs."""
    code = re.sub(r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*\"""", "", script)
    return [line for prefix, line in _IMPORTS.items() if re.search(rf"\b{prefix}\.", code)]


def _prior(prior: Prior) -> str:
    for name in ("vague", "reference", "zellner_siow"):
        if prior == getattr(Prior, name)():
            return f"br.Prior.{name}()"
    if isinstance(prior, Zellner):
        return call("br.Prior.zellner", prior.g)
    if not isinstance(prior, Conjugate):
        return _instance(prior)
    stated = prior.coefficients
    spread: Any
    if isinstance(stated, tuple):
        mean, spread = [each.mean for each in stated], [_variance(each) for each in stated]
    else:
        mean = stated.mean
        spread = _variance(stated) if isinstance(stated, Normal) else stated.covariance
    return call("br.Prior.conjugate", mean, spread, prior.sigma2)


def _variance(normal: Normal) -> float:
    """As it was typed, where squaring its root has added a stray last digit."""
    tidy = float(f"{normal.variance:.14g}")
    return tidy if tidy**0.5 == normal.sd else normal.variance


def _preliz(distribution: Any) -> str:
    family = type(distribution).__name__
    own = {"Truncated": ("dist", "lower", "upper"), "Mixture": ("dist", "weights")}.get(family)
    if own:
        return call(f"pz.{family}", *(getattr(distribution, name) for name in own))
    return call(f"pz.{family}", **distribution.params_dict)


def _instance(value: Any) -> str:
    fields = {each.name: getattr(value, each.name) for each in dataclasses.fields(value)}
    given = {name: each for name, each in fields.items() if each is not None}
    return call(f"br.{type(value).__name__}", **given)


def _bracketed(opening: str, items: Iterable[str], closing: str) -> str:
    """On one line if it fits; else indented, with short items packed several to a line."""
    pieces = list(items)
    if "\n" not in (line := opening + ", ".join(pieces) + closing) and len(line) <= _WIDTH - 16:
        return line
    short = all(len(piece) < 28 and "\n" not in piece for piece in pieces)
    lines: list[str] = []
    for piece in pieces:
        if lines and short and len(lines[-1]) + len(piece) < _WIDTH - 12:
            lines[-1] += f" {piece},"
        else:
            lines.append(f"{piece},")
    return "\n".join([opening, *lines]).replace("\n", "\n    ") + f"\n{closing.lstrip(',')}"
