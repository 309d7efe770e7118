"""Any text at all, as a formula, gives a model or a BayesregError, and does so quickly."""

import random
import resource
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pandas as pd
import pytest

import bayesreg as br

FOLDER = Path(__file__).parent / "fixtures" / "r_formulas"
# The seconds are the processor's, so that a busy machine does not fail the test.
TRIALS, SECONDS_EACH, SECONDS, MEGABYTES = 5_000, 3, 60, 500
PIECES = [
    *"yxzghktd.~+-*/:^|&!<>=%,()[]{}`'\"\\$#;_0129 \n\0²é−\ud800",
    *("**", "==", "%in%", "%%", "||", "::", "1e999", "1e-999", "9" * 5000, "0.5", "-1", "'a'"),
    *("I(", "C(", "log(", "poly(", "bs(", "ns(", "days(", "scale(", "offset(", "factor(", "c("),
    *("relevel(", "Treatment(", "Sum", "TRUE", "pi", "df=", "knots=", "degree=", "levels=", "raw="),
    *("base=", "reference=", "__import__(", "lambda", "[]", "()", "(.)^9", "exp(exp(exp(x)))"),
]


def mutated(text, others, rng):
    """With pieces put in, taken out, borrowed from another formula or repeated."""
    for _ in range(rng.randint(1, 3)):
        start = rng.randrange(len(text) + 1)
        stop = start + rng.choice([0, 0, 1, 1, 4])
        repeated = text[start:stop] * rng.choice([2, 40, 3000])
        borrowed = rng.choice(others).partition("~")[2]
        piece = rng.choice(["", repeated, borrowed, f"+{borrowed}", *rng.choices(PIECES, k=4)])
        text = text[:start] + piece + text[stop:]
    return text


def fuzz(seed, trials):
    """How many of the formulas gave a model."""
    rng = random.Random(seed)
    data = pd.read_csv(FOLDER / "data.csv").assign(d=pd.date_range("2020-01-01", periods=72))
    formulas = [*pd.read_csv(FOLDER / "spaces.csv").formula, *["y ~ days(d) * x"] * 9]
    accepted = 0
    for _ in range(trials):
        text, start = mutated(rng.choice(formulas), formulas, rng), time.process_time()
        try:
            with suppress(br.BayesregError):
                br.Model(text, data)
                accepted += 1
            assert time.process_time() - start < SECONDS_EACH
        except Exception as error:
            error.add_note(f"The formula was {text[:300]!a}")
            raise
    return accepted


def peak_megabytes():
    if sys.platform != "linux":
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 2**20
    # Here getrusage would count the peak of the process that started this one.
    status = Path("/proc/self/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) // 2**10


@pytest.mark.calibration
def test_mutated_formulas_give_a_model_or_our_own_error():
    """In a process of its own, which can be stopped if it hangs and has its own peak of memory."""
    command = [sys.executable, "-W", "error::RuntimeWarning", __file__]
    done = subprocess.run(command, capture_output=True, text=True, timeout=600, check=False)
    assert done.returncode == 0, done.stderr
    accepted, megabytes = map(int, done.stdout.split())
    assert TRIALS / 20 < accepted < TRIALS / 2
    assert megabytes < MEGABYTES


if __name__ == "__main__":
    resource.setrlimit(resource.RLIMIT_CPU, (SECONDS, SECONDS))
    if sys.platform == "linux":
        resource.setrlimit(resource.RLIMIT_DATA, (2**31, 2**31))
    print(fuzz(0, TRIALS), peak_megabytes())
