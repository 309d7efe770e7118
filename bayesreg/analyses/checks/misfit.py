"""What one check finds."""

from typing import NamedTuple

# The p-values that raise an alarm, set so that about one sound analysis in fifteen has any. An
# unequal spread has the largest share: it is the commonest cause of wrong intervals, and it has
# the most places to hide.
ALARM = 0.01
SPREAD_ALARM = 0.025
SPREAD = "unequal spread"


class Misfit(NamedTuple):
    statistic: float
    p_value: float
    where: str = ""  # the predictor or parameter in which it shows most
    sign: int = 0  # which way, where it has a direction; for a curve, the power that shows it
    trivial: bool = False  # too small to matter, however sure
    transform: str = ""  # a logarithm of the response, if that would mend most of it


def alarms(found: dict[str, Misfit]) -> dict[str, Misfit]:
    levels = {SPREAD: SPREAD_ALARM}
    unlikely = (name for name, each in found.items() if each.p_value <= levels.get(name, ALARM))
    return {name: found[name] for name in unlikely if not found[name].trivial}
