# %% [markdown]
# # When samplers mislead
#
# The warnings that this script raises are its point.

# %%
import builtins

import matplotlib.pyplot as plt
import numpy as np

import bayesreg as br

show = getattr(builtins, "display", print)  # tables in a notebook, text in a terminal

# %% [markdown]
# ## One coefficient at a time
#
# Far from the origin, the intercept and the slope lie along a narrow ridge. Gibbs steps that are
# parallel to the axes creep along it. Drawing both at once does not.

# %%
data = br.datasets.allergy()
model = br.rls(data.dose + 20, data.time, prior=br.Prior.vague())
slow = model.fit("gibbs", blocked=False, seed=1)
quick = model.fit("gibbs", seed=1)
show(slow.summary())
show(quick.summary())

_, (left, right) = plt.subplots(1, 2, figsize=(11, 4), layout="constrained")
br.plot.joint(slow, ax=left)
br.plot.joint(quick, ax=right)
plt.show()

# %% [markdown]
# ## Two modes
#
# The data says that the slope is 2, and the prior that it is 21. Either the prior is wrong and the
# noise is small, or the prior is right and the noise is huge. Hardly any mass lies between.

# %%
x = np.linspace(1, 10, 40)
y = 2 * x + 1.4 * np.sin(2.4 * np.arange(40))
prior = br.Prior(slopes=br.Normal(21.3, sd=1), sigma2=br.InverseGamma(0.001, 0.001))
conflict = br.rpo(x, y, prior=prior)
exact = conflict.fit(seed=1)
show(exact.summary())
br.plot.prior_posterior(exact, "x")
plt.show()

# %% [markdown]
# One chain finds one mode and stays there, with a fine R-hat and plenty of effective draws. Only
# the exact answer shows that it is wrong.

# %%
show(conflict.fit("nuts", chains=1, draws=4000, seed=1).summary())
validation = conflict.validate(seed=1)
show(validation)
br.plot.engines(validation)
plt.show()
