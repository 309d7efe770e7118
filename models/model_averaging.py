# %% [markdown]
# # Multiple regression, and averaging over models
#
# Brownlee's stack loss data, which statsmodels ships: the ammonia that a plant lost on 21 days,
# against its air flow, water temperature and acid concentration.

# %%
import builtins

import arviz as az
import matplotlib.pyplot as plt
from statsmodels.datasets import stackloss

import bayesreg as br

show = getattr(builtins, "display", print)  # tables in a notebook, text in a terminal

data = stackloss.load_pandas().data.rename(columns=str.lower)
formula = "stackloss ~ airflow + watertemp + acidconc"

# %% [markdown]
# ## All three predictors

# %%
full = br.Model(formula, data).fit(seed=1)
show(full)
show(full.check())
br.plot.line(full, "airflow")
plt.show()

# %% [markdown]
# ## Which of them matter?
#
# There are eight models. Choosing one would hide that the choice was in doubt, so we weight each
# by its posterior probability.

# %%
average = br.average(formula, data, seed=1)
show(average)
br.plot.inclusion(average)
az.plot_forest(average.idata, var_names="beta", coords={"coef": list(data.columns[1:])})
plt.show()

# %% [markdown]
# The averaged prediction carries that doubt in its interval.

# %%
day = {"airflow": [60], "watertemp": [20], "acidconc": [85]}
show(full.predict(day))
show(average.predict(day))
