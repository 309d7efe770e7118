"""Tests of the errors' normality, constant variance and independence."""

import numpy as np
from scipy import linalg, stats
from statsmodels.stats.diagnostic import het_breuschpagan
from statsmodels.stats.stattools import durbin_watson

from bayesreg.arrays import Array
from bayesreg.display import Table
from bayesreg.errors import BayesregError

_MOST_FOR_SHAPIRO = 5000  # the approximation to W's distribution was made for no more rows
_EXACT_BELOW = 100  # where R's lmtest turns to the Normal approximation too


def residual_tests(residuals: Array, Q: Array, weights: Array) -> Table:
    """`residuals` are weighted, and Q spans the design with Q'WQ = I."""
    if len(Q) - Q.shape[1] < 2:
        raise BayesregError(
            "With one degree of freedom the design fixes the residuals' pattern, so there is "
            "nothing to test. Add rows."
        )
    spread, d = _breusch_pagan(residuals, Q), float(durbin_watson(residuals))
    rows = {
        "Shapiro-Wilk": (*_shapiro_wilk(residuals), "errors are Normal"),
        "Breusch-Pagan": (*spread, "variance is constant"),
        "Durbin-Watson": (
            d,
            _durbin_watson_p(d, Q * np.sqrt(weights)[:, None]),
            "no positive autocorrelation",
        ),
    }
    return Table(list(rows.values()), list(rows), ["statistic", "p", "null"]).noting(
        "A small p speaks against the null. Breusch-Pagan is studentized, and Durbin-Watson takes "
        "the rows in their order.",
        (
            f"Shapiro-Wilk does not apply beyond {_MOST_FOR_SHAPIRO:,} rows: read the Q-Q plot."
            if len(Q) > _MOST_FOR_SHAPIRO
            else ""
        ),
        ("Breusch-Pagan needs a predictor that varies." if np.isnan(spread[0]) else ""),
    )


def _shapiro_wilk(residuals: Array) -> tuple[float, float]:
    if len(residuals) > _MOST_FOR_SHAPIRO:
        return np.nan, np.nan
    w, p = stats.shapiro(residuals)
    return w, p


def _breusch_pagan(residuals: Array, Q: Array) -> tuple[float, float]:
    """The squares are regressed on the predictors and one constant, even through the origin."""
    U, d, _ = np.linalg.svd(Q - Q.mean(axis=0), full_matrices=False)
    varying = U[:, d > 1e-7 * np.linalg.norm(Q, axis=0).max()]
    if not varying.size:
        return np.nan, np.nan
    if np.ptp(residuals**2) < 1e-10:  # all of one size, where R² would be rounding over rounding
        return 0.0, 1.0
    return het_breuschpagan(residuals, np.column_stack([np.ones(len(Q)), varying]))[:2]  # type: ignore[no-any-return]


def _durbin_watson_p(d: float, Q: Array) -> float:
    """P(D ≤ d) for D = e'Ae / e'e, where e is white noise outside the orthonormal Q's span."""
    n, df = len(Q), len(Q) - Q.shape[1]
    if n < _EXACT_BELOW:
        eigenvalues = linalg.svdvals(np.diff(linalg.null_space(Q.T), axis=0)) ** 2
        return _chance_negative(eigenvalues - d)
    steps = np.diff(Q, axis=0)
    AQ, QAQ = -np.diff(steps, axis=0, prepend=0, append=0), steps.T @ steps
    mean = (2 * (n - 1) - np.trace(QAQ)) / df
    mean_square = (2 * (3 * n - 4) - 2 * (AQ**2).sum() + (QAQ**2).sum()) / df
    return float(stats.norm.cdf(d, mean, np.sqrt(2 * (mean_square - mean**2) / (df + 2))))


def _chance_negative(weights: Array) -> float:
    """P(Σ weights·χ²₁ < 0), by Imhof's inversion of its characteristic function, over log u."""
    log_u, step = np.linspace(-40, 40, 4001, retstep=True)
    scaled = np.outer(np.exp(log_u), weights)
    heights = np.sin(np.arctan(scaled).sum(axis=1) / 2) * np.exp(
        -np.log1p(scaled**2).sum(axis=1) / 4
    )
    return float(np.clip(0.5 - heights.sum() * step / np.pi, 0, 1))
