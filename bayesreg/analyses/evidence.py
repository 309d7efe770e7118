"""Marginal likelihoods, and words for their ratios."""

import numpy as np

from bayesreg.analyses.leave_one_out import log_jacobian
from bayesreg.engines.problem import Problem
from bayesreg.errors import BayesregError, listing


def log_evidence(problem: Problem) -> float:
    exact = problem.require_exact("The evidence")
    if not problem.prior.proper:
        raise BayesregError(
            f"The evidence is undefined, since the prior on {improper_parts(problem)} is improper. "
            "Use a proper prior, or compare by loo()."
        )
    return exact.log_evidence + float(np.sum(log_jacobian(problem)))


def improper_parts(problem: Problem) -> str:
    prior = problem.prior
    return listing([*np.array(prior.names)[prior.flat], *["sigma2"] * (not prior.variance.proper)])


def strength(log_factor: float) -> str:
    """Kass and Raftery's words for a Bayes factor, in either direction."""
    grades = {150: "very strong", 20: "strong", 3: "positive"}
    return next((word for at, word in grades.items() if abs(log_factor) > np.log(at)), "weak")
