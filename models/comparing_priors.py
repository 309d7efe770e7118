# %% [markdown]
# # Comparing priors, and why a vague prior is not neutral

# %%
import builtins

import arviz as az
import matplotlib.pyplot as plt

import bayesreg as br

show = getattr(builtins, "display", print)  # tables in a notebook, text in a terminal

data = br.datasets.allergy()
priors = {
    "vague": br.Prior.vague(),
    "weak": br.Prior(
        intercept=br.Normal(0, sd=10), slopes=br.Normal(0, sd=5), sigma2=br.InverseGamma(2, 10)
    ),
    "tight": br.Prior(
        intercept=br.Normal(0, sd=1), slopes=br.Normal(0, sd=0.5), sigma2=br.InverseGamma(3, 10)
    ),
}
fits = {
    name: br.Model("time ~ dose", data, prior=each).fit(seed=1) for name, each in priors.items()
}

# %% [markdown]
# ## By prediction
#
# Leave-one-out predicts each row from the other nine, by when the prior has lost most of its say.
# The three score almost alike. ArviZ's stacking weights are not probabilities of the models.

# %%
table = az.compare({name: fit.loo() for name, fit in fits.items()})
show(table)
az.plot_compare(table)
plt.show()

# %% [markdown]
# ## By evidence
#
# The evidence is the probability that the prior gave this data before seeing any of it. The vague
# prior spread its bets over slopes in the thousands, and pays for that.

# %%
show(br.compare(fits))

# %% [markdown]
# ## A vague prior is not neutral
#
# Widen the slope's prior and the estimate stays put, but the Bayes factor for having a slope at
# all falls in step, until it favours no effect. This is Lindley's paradox.

# %%
sweep = fits["weak"].model.sensitivity(scales=[0.03, 0.1, 0.3, 1, 10, 100, 1000, 10_000])
show(sweep)
br.plot.sensitivity(sweep)
plt.show()

# %% [markdown]
# Nor is it vague in all units. Multiply the times by 10,000 and the slope should follow. Under the
# vague prior it does not, and the fit warns of that. The default prior follows the units.

# %%
rescaled = data.assign(time=data.time * 10_000)
show(br.Model("time ~ dose", rescaled, prior=br.Prior.vague()).fit(seed=1).summary())
show(br.Model("time ~ dose", rescaled).fit(seed=1).summary())
