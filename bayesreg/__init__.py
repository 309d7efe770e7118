"""Bayesian linear regression: an exact engine, a Gibbs sampler and PyMC that check each other."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from bayesreg import datasets as datasets
    from bayesreg import plot as plot
    from bayesreg.analyses.classical import Line as Line
    from bayesreg.averaging import Average as Average
    from bayesreg.averaging import average as average
    from bayesreg.errors import BayesregError as BayesregError
    from bayesreg.errors import BayesregWarning as BayesregWarning
    from bayesreg.files import read_table as read_table
    from bayesreg.fit import Fit as Fit
    from bayesreg.fit import compare as compare
    from bayesreg.model import Model as Model
    from bayesreg.model import rls as rls
    from bayesreg.model import rpo as rpo
    from bayesreg.priors.distributions import Flat as Flat
    from bayesreg.priors.distributions import InverseGamma as InverseGamma
    from bayesreg.priors.distributions import MultivariateNormal as MultivariateNormal
    from bayesreg.priors.distributions import Normal as Normal
    from bayesreg.priors.distributions import StudentT as StudentT
    from bayesreg.priors.stated import Prior as Prior
    from bayesreg.storage import load as load

__version__ = "0.1.0"

# Each name is imported when first used, so that `bayesreg --help` need not wait for pandas.
_EXPORTS = {
    "model": ("Model", "rls", "rpo"),
    "fit": ("Fit", "compare"),
    "priors.stated": ("Prior",),
    "priors.distributions": ("Normal", "MultivariateNormal", "InverseGamma", "Flat", "StudentT"),
    "averaging": ("average", "Average"),
    "analyses.classical": ("Line",),
    "files": ("read_table",),
    "storage": ("load",),
    "errors": ("BayesregError", "BayesregWarning"),
}
_HOMES = {name: module for module, names in _EXPORTS.items() for name in names}
__all__ = [*_HOMES, "datasets", "plot"]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'bayesreg' has no attribute {name!r}")
    module = import_module(f"bayesreg.{_HOMES.get(name, name)}")
    value = globals()[name] = getattr(module, name) if name in _HOMES else module
    return value


def __dir__() -> list[str]:
    return sorted(__all__)
