"""Sizes past which input is refused before any memory is taken. docs/limits.md lists them."""

from bayesreg.errors import BayesregError

FORMULA_CHARACTERS = 20_000
FORMULA_NESTING = 30
FORMULA_DEPTH = 350  # of operations within one factor, which are evaluated by recursion
FORMULA_STEPS = 1_000_000  # factors handled in expanding the terms
COLUMNS = 10_000
SHORTER_SIDE = 3_000  # of the design matrix: a fit costs its cube
LEVELS = 1_000
DEGREE = 100
CHAINS = 1_000
SWEEPS = 100_000_000
NUMBERS_IN_MEMORY = 250_000_000  # 2 GB of floats
MAGNITUDE = 1e100  # squares, and products with a prior's scale, must still fit in a float
SLOPE = 1e130  # of the response's size to a predictor's: so must a slope's variance


def require(size: float, limit: int, what: str, advice: str) -> None:
    """Refuse a size past its limit."""
    if size > limit:
        raise BayesregError(f"Too many {what}: {size:,.0f}, and the limit is {limit:,}. {advice}")
