"""Ctrl-C stops every sampler with KeyboardInterrupt, and being stoppable changes no draw."""

import ctypes
import signal
import subprocess
import sys
import time

import numpy as np
import pytest
from oracle import example

import bayesreg as br
from bayesreg.engines import chains, interrupts
from bayesreg.engines.sampling import Settings, run

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
SET_UP = """
import os, signal, threading, warnings, numpy as np, bayesreg as br
signal.signal(signal.SIGINT, signal.default_int_handler)
warnings.simplefilter("ignore")
rng = np.random.default_rng(0)
X, y = rng.normal(size=(5000, 200)), rng.normal(size=5000)
"""
# Each would run for many minutes.
LONG_RUNS = {
    "blocked": ("br.rls(X, y)", "'gibbs', chains=1", "thin=9 * 10**4"),
    "one at a time": ("br.rls(X, y)", "'gibbs', blocked=False", "thin=10**4"),
    "Student-t": ("br.rls(X[:, 0], y, errors=br.StudentT())", "'gibbs'", "thin=10**4"),
    "NUTS": ("br.rls(X[:, 0], y, errors=br.StudentT())", "'nuts'", "draws=10**6"),
}


@posix
@pytest.mark.parametrize(
    "name",
    [
        name if name == "Student-t" else pytest.param(name, marks=pytest.mark.calibration)
        for name in LONG_RUNS
    ],
)
def test_a_long_run_is_interrupted(name):
    model, options, long = LONG_RUNS[name]
    code = f"""{SET_UP}
model = {model}
model.fit({options}, draws=4, burn_in=1)
print("compiled", flush=True)
model.fit({options}, {long})
"""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", code], text=True, **pipes) as child:
        try:
            child.stdout.readline()
            time.sleep(0.5)
            child.send_signal(signal.SIGINT)
            _, errors = child.communicate(timeout=30)
        finally:
            child.kill()
    assert errors.endswith("KeyboardInterrupt\n")
    assert child.returncode == -signal.SIGINT


@posix
@pytest.mark.calibration
def test_short_runs_are_interrupted_at_any_moment():
    code = f"""{SET_UP}
from bayesreg.engines.sampling import Settings, run
problem, settings = br.rls(X[:, 0], y).problem, Settings("gibbs", 0, draws=4, burn_in=0)
run(problem, settings)
signal.signal(signal.SIGALRM, lambda *_: os.kill(os.getpid(), signal.SIGINT))
for delay in rng.uniform(1e-5, 1e-3, 3000):
    try:
        signal.setitimer(signal.ITIMER_REAL, delay)
        while True:
            run(problem, settings)
    except KeyboardInterrupt:
        pass
"""
    subprocess.run([sys.executable, "-c", code], check=True, timeout=120)


def test_an_interrupt_in_a_callback_from_c_is_not_lost():
    @ctypes.CFUNCTYPE(None)
    def callback():
        raise KeyboardInterrupt

    def compile_for_long():
        callback()
        for _ in range(1000):
            time.sleep(0.01)

    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt), interrupts.never_lost():
            compile_for_long()
    finally:
        signal.signal(signal.SIGINT, handler)


@pytest.mark.parametrize(
    ("errors", "blocked"), [(None, True), (None, False), (br.StudentT(), True)]
)
@pytest.mark.parametrize("operations", [1, 10_000])
def test_the_draws_do_not_depend_on_the_pieces(monkeypatch, errors, blocked, operations):
    problem = br.Model("y ~ x + z", example(), errors=errors).problem
    settings = Settings("gibbs", 1, draws=20, chains=2, burn_in=7, thin=3, blocked=blocked)
    whole = run(problem, settings)
    monkeypatch.setattr(chains, "_OPERATIONS_AT_ONCE", operations)
    pieced = run(problem, settings)
    np.testing.assert_array_equal(pieced.beta, whole.beta)
    np.testing.assert_array_equal(pieced.sigma2, whole.sigma2)
