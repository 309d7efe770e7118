# %% [markdown]
# # Predictive checks: a misfit found, then mended
#
# Simulated plants grow by about 12% a day, and we start by wrongly fitting a straight line.

# %%
import builtins

import arviz as az
import matplotlib.pyplot as plt
import numpy as np

import bayesreg as br

show = getattr(builtins, "display", print)  # tables in a notebook, text in a terminal

rng = np.random.default_rng(1)
day = rng.uniform(0, 20, 80)
data = {"day": day, "height": 4 * np.exp(0.12 * day + rng.normal(0, 0.15, 80))}

# %% [markdown]
# ## Before the data
#
# Does the prior produce plants that could exist? This one often gives a negative height, which is
# a first hint that heights belong on a logarithmic scale.

# %%
prior = br.Prior(
    intercept=br.Normal(5, sd=10), slopes=br.Normal(1, sd=2), sigma2=br.InverseGamma(3, 50)
)
straight = br.Model("height ~ day", data, prior=prior)
simulated = straight.prior_predictive(seed=1)
print(f"Negative heights: {float((simulated.prior_predictive.y < 0).mean()):.0%}")
az.plot_ppc_dist(simulated, group="prior_predictive", kind="ecdf")
plt.show()

# %% [markdown]
# ## After the data

# %%
first = straight.fit(seed=1)
show(first.check({"minimum": np.min}))
br.plot.line(first)
az.plot_ppc_dist(first.idata)
plt.show()

# %% [markdown]
# ## Mended
#
# Growth in proportion is a straight line in the logarithm, with an even spread.

# %%
second = br.Model("log(height) ~ day", data).fit(seed=1)
show(second.check({"minimum": np.min}))
br.plot.line(second)
az.plot_ppc_dist(second.idata)
plt.show()

# %% [markdown]
# The comparison puts both on the scale of the heights themselves, so it is a fair one.

# %%
show(br.compare({"straight": first, "logarithm": second}))
show(second.predict({"day": [5, 15]}, original_scale=True))
