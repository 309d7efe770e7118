"""A slow, obvious posterior that shares no code with the library: matrices on a dense grid."""

import numpy as np
import pandas as pd
from scipy import optimize, special, stats

import bayesreg as br


class Oracle:
    """`precision` is the prior's, with zero rows for flat coefficients."""

    def __init__(self, X, y, weights, mean, precision, log_prior, *, scaled=False, grid=None):
        t = np.linspace(-25, 45, 2801) if grid is None else np.asarray(grid)
        self.sigma2 = s = np.exp(t)
        gram, moment = (X.T * weights) @ X, (X.T * weights) @ y
        prior = precision / (s if scaled else np.ones_like(s))[:, None, None]
        self.covariances = np.linalg.inv(gram / s[:, None, None] + prior)
        self.means = np.einsum("kij,kj->ki", self.covariances, moment / s[:, None] + prior @ mean)
        gap, proper = self.means - mean, np.diag(precision) > 0
        # p(y | σ²) = p(y | β, σ²) p(β) / p(β | y, σ²), at the conditional mean.
        logs = stats.norm.logpdf(y, self.means @ X.T, np.sqrt(s[:, None] / weights)).sum(axis=1)
        logs += np.linalg.slogdet(prior[:, proper][:, :, proper] / (2 * np.pi))[1] / 2
        logs -= np.einsum("ki,kij,kj->k", gap, prior, gap) / 2
        logs += np.linalg.slogdet(2 * np.pi * self.covariances)[1] / 2
        if len(t) > 1:
            logs += log_prior(s) + t + np.log(t[1] - t[0])
        self.log_evidence, self.weights = special.logsumexp(logs), special.softmax(logs)

    def linear(self, row, noise=0.0):
        """Mean, sd and 95% limits of row·β plus noise of variance noise·σ²."""
        means = self.means @ row
        variances = np.einsum("i,kij,j->k", row, self.covariances, row) + noise * self.sigma2
        mean = self.weights @ means
        sd = np.sqrt(self.weights @ (variances + (means - mean) ** 2))

        def excess(x, level):
            return self.weights @ stats.norm.cdf(x, means, np.sqrt(variances)) - level

        ends = [
            optimize.brentq(excess, mean - 20 * sd, mean + 20 * sd, (level,), xtol=1e-13 * sd)
            for level in (0.025, 0.975)
        ]
        return [mean, sd, *ends]


def example(n=12, seed=3):
    rng = np.random.default_rng(seed)
    data = pd.DataFrame({"x": rng.normal(3, 1, n), "z": rng.normal(size=n)})
    data["w"] = rng.uniform(0.5, 2, n)
    data["y"] = 1 + 2 * data.x - data.z + rng.normal(size=n) / np.sqrt(data.w)
    return data


COVARIANCE = np.array([[4, 1, 0.5], [1, 2, -0.3], [0.5, -0.3, 1]])
MEAN = np.array([0.5, 1.0, -0.5])
NOISE = br.InverseGamma(2, 3)
PRIORS = {
    "default": None,
    "vague": br.Prior.vague(),
    "reference": br.Prior.reference(),
    "independent": br.Prior(
        intercept=br.Normal(2, sd=1), slopes=br.Normal(1, sd=0.5), sigma2=NOISE
    ),
    "joint": br.Prior(coefficients=br.MultivariateNormal(MEAN, COVARIANCE), sigma2=NOISE),
    "conjugate": br.Prior.conjugate(MEAN, COVARIANCE, NOISE),
    "zellner": br.Prior.zellner(5),
    "flat intercept": br.Prior(intercept=br.Flat(), slopes=br.Normal(1, sd=0.5), sigma=br.Flat()),
    "flat slope": br.Prior(slopes={"x": br.Flat()}, sigma2=NOISE),
    "known sigma": br.Prior(coefficients=br.Normal(0, sd=2), sigma=1.5),
}


def oracle_for(name, data):
    """The posterior of y ~ x + z, weighted by w, with each prior written from its definition."""
    X, y, w = np.column_stack([np.ones(len(data)), data.x, data.z]), data.y.values, data.w.values
    n, gram = len(y), (X.T * w) @ X
    level, centre = np.average(y, weights=w), np.average(X, axis=0, weights=w)
    spread = 25**2 * n * (w @ (y - level) ** 2) / (n - 1)
    rss = np.linalg.lstsq(X * np.sqrt(w)[:, None], y * np.sqrt(w))[1][0]
    centred = ((X - centre).T * w) @ (X - centre)
    noise, zero = stats.invgamma(2, scale=3).logpdf, np.zeros(3)
    line_and_z = np.array([centre, [0, 0, 1]])
    line_and_z_precision = np.diag([w.sum(), 1 / np.linalg.inv(gram)[2, 2]]) / spread
    definitions = {
        "default": (
            [level, 0, 0],
            gram / spread,
            stats.invgamma(0.1, scale=0.001 * rss / (n - 3)).logpdf,
        ),
        "vague": (zero, np.eye(3) / 1e6, stats.invgamma(0.001, scale=0.001).logpdf),
        "reference": (zero, np.zeros((3, 3)), lambda s: -np.log(s)),
        "independent": ([2, 1, 1], np.diag([1, 4, 4]), noise),
        "joint": (MEAN, np.linalg.inv(COVARIANCE), noise),
        "conjugate": (MEAN, np.linalg.inv(COVARIANCE), noise),
        "zellner": (zero, centred * np.outer([0, 1, 1], [0, 1, 1]) / 5, lambda s: -np.log(s)),
        "flat intercept": ([0, 1, 1], np.diag([0, 4, 4]), lambda s: -np.log(s) / 2),
        "flat slope": (
            [level, 0, 0],
            line_and_z.T @ line_and_z_precision @ line_and_z + np.diag([0, 1e-13, 0]),
            noise,
        ),
        "known sigma": (zero, np.eye(3) / 4, None),
    }
    mean, precision, log_prior = definitions[name]
    grid = [np.log(1.5**2)] if name == "known sigma" else np.linspace(-12, 25, 1481)
    scaled = name in ("conjugate", "zellner")
    return Oracle(X, y, w, np.array(mean), precision, log_prior, scaled=scaled, grid=grid)


def two_modes():
    """Data whose slope is 2, under a prior that insists on 21.3."""
    x = np.linspace(1, 10, 40)
    prior = br.Prior(slopes=br.Normal(21.3, sd=1), sigma2=br.InverseGamma(0.001, 0.001))
    return br.rpo(x, 2 * x + 1.4 * np.sin(2.4 * np.arange(40)), prior=prior)
