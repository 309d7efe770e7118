# %% [markdown]
# # Drinks and temperature: the classical chapter
#
# Bottles sold (`gar`) against the day's highest temperature (`temp`), from Filipe Zabala's
# *Estatística Básica*. The data is read from the book's address, unless you give the path of a
# copy: `python drinks.py drinks.txt`.

# %%
import builtins
import sys

import matplotlib.pyplot as plt

import bayesreg as br

show = getattr(builtins, "display", print)  # tables in a notebook, text in a terminal

path = sys.argv[1] if len(sys.argv) > 1 and "ipykernel" not in sys.modules else None
data = br.datasets.drinks(path)
rls, rpo = br.Model("gar ~ temp", data), br.Model("gar ~ 0 + temp", data)

# %% [markdown]
# ## The line, and its working

# %%
show(rls.ols().working())
show(rls.ols().line())
br.plot.against_mean(rls)
plt.show()

# %% [markdown]
# ## Inference
#
# The R² of the line through the origin is measured from 0 and not from the mean, so its 0.99 does
# not beat the other's 0.73. AIC and BIC can be compared, and both prefer the simpler line.

# %%
show(rls.ols().summary())
show(rpo.ols().summary())
show(rls.ols().anova(rpo))

# %% [markdown]
# ## Diagnostics

# %%
show(rls.ols().tests())
br.plot.diagnostics(rls)
plt.show()

# %% [markdown]
# ## Train and test
#
# Both models are fitted to the same 20 rows and scored on the other 10, a hundred times over.

# %%
errors = rls.holdout({"RPO": rpo}, name="RLS", train=20, seed=1)
show(errors)
br.plot.holdout(errors)
plt.show()

# %% [markdown]
# Exact leave-one-out asks the same question with no random splits.

# %%
show(br.compare({"RLS": rls.fit(seed=1), "RPO": rpo.fit(seed=1)}))
