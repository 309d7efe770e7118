# %% [markdown]
# # The allergy example: RLS and RPO
#
# Ten patients took a drug, and we model how long the relief lasted, given the dose. The priors are
# the course's: N(0, 10⁶) on each coefficient, and InverseGamma(0.001, 0.001) on σ².

# %%
import builtins

import arviz as az
import matplotlib.pyplot as plt

import bayesreg as br

show = getattr(builtins, "display", print)  # tables in a notebook, text in a terminal

data = br.datasets.allergy()
rls = br.Model("time ~ dose", data, prior=br.Prior.vague())
rpo = br.Model("time ~ 0 + dose", data, prior=br.Prior.vague())
show(rls)

# %% [markdown]
# ## The models in PyMC
#
# Each is an ordinary PyMC model, which `pm.sample` takes as it is.

# %%
for model in (rls, rpo):
    print(model.to_pymc().str_repr(), end="\n\n")

# %% [markdown]
# ## Gibbs against NUTS
#
# The two samplers share no algorithm, so their agreement is evidence that both are right. The
# exact posterior has no Monte Carlo error, and least squares shows what the prior changed.

# %%
validation = rls.validate(seed=1)
show(validation)
show(rpo.validate(seed=1))
br.plot.engines(validation)
plt.show()

# %%
gibbs = rls.fit("gibbs", seed=1)
az.plot_trace_dist(gibbs.idata, var_names=["beta", "sigma"])
plt.show()

# %% [markdown]
# ## The least squares cross-check
#
# Under so vague a prior, the credible intervals are the confidence intervals in all but name.

# %%
show(rls.ols())

# %% [markdown]
# ## Which line?
#
# No dose should give no relief, and the data has nothing against that.

# %%
fits = {"RLS": rls.fit(seed=1), "RPO": rpo.fit(seed=1)}
show(br.compare(fits))
br.plot.lines(fits)
plt.show()
