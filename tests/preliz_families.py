"""Every continuous PreliZ family, beside the SciPy distribution that its documentation states."""

import numpy as np
import preliz as pz
from scipy import special, stats


class Mixed:
    def __init__(self, parts, weights):
        self.parts, self.weights = parts, weights

    def logpdf(self, x):
        return special.logsumexp([each.logpdf(x) for each in self.parts], 0, np.c_[self.weights])

    def cdf(self, x):
        return np.dot(self.weights, [each.cdf(x) for each in self.parts])

    def support(self):
        ends = [each.support() for each in self.parts]
        return np.min(ends), np.max(ends)


class Cut:
    def __init__(self, whole, lower, upper):
        self.whole, self.lower, self.upper = whole, lower, upper
        self.mass = whole.cdf(upper) - whole.cdf(lower)

    def logpdf(self, x):
        inside = (self.lower <= x) & (x <= self.upper)
        return np.where(inside, self.whole.logpdf(x) - np.log(self.mass), -np.inf)

    def cdf(self, x):
        return np.clip((self.whole.cdf(x) - self.whole.cdf(self.lower)) / self.mass, 0, 1)

    def support(self):
        return tuple(np.clip(self.whole.support(), self.lower, self.upper))


class Kumaraswamy(stats.rv_continuous):
    def _pdf(self, x, a, b):
        return a * b * x ** (a - 1) * (1 - x**a) ** (b - 1)

    def _cdf(self, x, a, b):
        return 1 - (1 - x**a) ** b


FAMILIES = {
    "AsymmetricLaplace": (
        pz.AsymmetricLaplace(1.7, 0.3, 10),
        stats.laplace_asymmetric(1.7, 0.3, 10),
    ),
    "Beta": (pz.Beta(2.1, 3.3), stats.beta(2.1, 3.3)),
    "BetaPrime": (pz.BetaPrime(2.1, 3.3), stats.betaprime(2.1, 3.3)),
    "BetaScaled": (pz.BetaScaled(2.1, 3.3, 0.3, 7), stats.beta(2.1, 3.3, 0.3, 6.7)),
    "Cauchy": (pz.Cauchy(0.3, 2.1), stats.cauchy(0.3, 2.1)),
    "ChiSquared": (pz.ChiSquared(3.3), stats.chi2(3.3)),
    "ExGaussian": (pz.ExGaussian(0.3, 2.1, 3.3), stats.exponnorm(3.3 / 2.1, 0.3, 2.1)),
    "Exponential": (pz.Exponential(0.3), stats.expon(0, 1 / 0.3)),
    "Frechet": (pz.Frechet(3.3, 2.1), stats.invweibull(3.3, 0, 2.1)),
    "Gamma": (pz.Gamma(3.3, 2.1), stats.gamma(3.3, 0, 1 / 2.1)),
    "Gumbel": (pz.Gumbel(0.3, 2.1), stats.gumbel_r(0.3, 2.1)),
    "HalfCauchy": (pz.HalfCauchy(2.1), stats.halfcauchy(0, 2.1)),
    "HalfNormal": (pz.HalfNormal(2.1), stats.halfnorm(0, 2.1)),
    "HalfStudentT": (pz.HalfStudentT(3.3, 2.1), Cut(stats.t(3.3, 0, 2.1), 0, np.inf)),
    "InverseGamma": (pz.InverseGamma(3.3, 2.1), stats.invgamma(3.3, 0, 2.1)),
    "Kumaraswamy": (pz.Kumaraswamy(2.1, 3.3), Kumaraswamy(a=0, b=1)(2.1, 3.3)),
    "Laplace": (pz.Laplace(0.3, 2.1), stats.laplace(0.3, 2.1)),
    "Logistic": (pz.Logistic(0.3, 2.1), stats.logistic(0.3, 2.1)),
    "LogLogistic": (pz.LogLogistic(2.1, 3.3), stats.fisk(3.3, 0, 2.1)),
    "LogNormal": (pz.LogNormal(0.3, 0.7), stats.lognorm(0.7, 0, np.exp(0.3))),
    "LogitNormal": (pz.LogitNormal(0.3, 0.7), stats.johnsonsb(-0.3 / 0.7, 1 / 0.7)),
    "Moyal": (pz.Moyal(0.3, 2.1), stats.moyal(0.3, 2.1)),
    "Normal": (pz.Normal(0.3, 2.1), stats.norm(0.3, 2.1)),
    "Pareto": (pz.Pareto(3.3, 0.7), stats.pareto(3.3, 0, 0.7)),
    "Rice": (pz.Rice(3.3, 2.1), stats.rice(3.3 / 2.1, 0, 2.1)),
    "SkewNormal": (pz.SkewNormal(0.3, 2.1, 3.3), stats.skewnorm(3.3, 0.3, 2.1)),
    "SkewStudentT": (pz.SkewStudentT(0.3, 2.1, 3.3, 1.7), stats.jf_skew_t(3.3, 1.7, 0.3, 2.1)),
    "StudentT": (pz.StudentT(3.3, 0.3, 2.1), stats.t(3.3, 0.3, 2.1)),
    "Triangular": (pz.Triangular(0.3, 2.1, 7), stats.triang(1.8 / 6.7, 0.3, 6.7)),
    "TruncatedNormal": (pz.TruncatedNormal(1, 2.1, 0.3, 7), Cut(stats.norm(1, 2.1), 0.3, 7)),
    "Uniform": (pz.Uniform(0.3, 7), stats.uniform(0.3, 6.7)),
    "VonMises": (pz.VonMises(0.3, 2.1), Cut(stats.vonmises(2.1, 0.3), -np.pi, np.pi)),
    "Wald": (pz.Wald(2.1, 3.3), stats.invgauss(2.1 / 3.3, 0, 3.3)),
    "Weibull": (pz.Weibull(3.3, 2.1), stats.weibull_min(3.3, 0, 2.1)),
}

# Other ways to state a family, and families inside others.
VARIANTS = {
    "AsymmetricLaplace by q": (
        pz.AsymmetricLaplace(q=0.2, mu=0.3, b=10),
        stats.laplace_asymmetric(0.5, 0.3, 10),
    ),
    "Beta by moments": (pz.Beta(mu=0.4, sigma=0.2), stats.beta(2, 3)),
    "Exponential by scale": (pz.Exponential(scale=3), stats.expon(0, 3)),
    "Gamma by moments": (pz.Gamma(mu=2, sigma=1), stats.gamma(4, 0, 0.5)),
    "HalfNormal by tau": (pz.HalfNormal(tau=0.25), stats.halfnorm(0, 2)),
    "HalfStudentT by lam": (pz.HalfStudentT(3, lam=0.25), Cut(stats.t(3, 0, 2), 0, np.inf)),
    "Rice by b": (pz.Rice(b=1.5, sigma=2), stats.rice(1.5, 0, 2)),
    "StudentT by lam": (pz.StudentT(3, 1, lam=0.25), stats.t(3, 1, 2)),
    "Wald by phi": (pz.Wald(mu=2, phi=1.5), stats.invgauss(2 / 3, 0, 3)),
    "TruncatedNormal with an open end": (
        pz.TruncatedNormal(1, 2, 0, np.inf),
        Cut(stats.norm(1, 2), 0, np.inf),
    ),
    "Truncated AsymmetricLaplace": (
        pz.Truncated(pz.AsymmetricLaplace(1.7, 3, 10), lower=0.5),
        Cut(stats.laplace_asymmetric(1.7, 3, 10), 0.5, np.inf),
    ),
    "Truncated LogLogistic": (
        pz.Truncated(pz.LogLogistic(2.1, 3.3), upper=4),
        Cut(stats.fisk(3.3, 0, 2.1), 0, 4),
    ),
    "Truncated Uniform": (pz.Truncated(pz.Uniform(-3, 7), 1, 9), stats.uniform(1, 6)),
    "Mixture of Normals": (
        pz.Mixture([pz.Normal(0, 1), pz.Normal(1, 5)], [1, 3]),
        Mixed([stats.norm(0, 1), stats.norm(1, 5)], [0.25, 0.75]),
    ),
    "Mixture of a Truncated": (
        pz.Mixture([pz.Truncated(pz.Normal(1, 2), lower=0), pz.Gamma(3, 2)], [0.4, 0.6]),
        Mixed([Cut(stats.norm(1, 2), 0, np.inf), stats.gamma(3, 0, 0.5)], [0.4, 0.6]),
    ),
    "Mixture with steps": (
        pz.Mixture([pz.Truncated(pz.Normal(1, 2), 0, 3), pz.Pareto(3.3, 2)], [0.4, 0.6]),
        Mixed([Cut(stats.norm(1, 2), 0, 3), stats.pareto(3.3, 0, 2)], [0.4, 0.6]),
    ),
}
