"""The library leaves what the whole process shares as it found it, in threads too."""

import io
import subprocess
import sys
import threading
import warnings
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import matplotlib
import numpy as np
import pytest
from arviz_stats.base import array_stats
from pytest import approx
from threadpoolctl import threadpool_info, threadpool_limits

import bayesreg as br
from bayesreg.analyses.chain_statistics import ChainStatistics
from bayesreg.engines.blas import one_blas_thread
from bayesreg.errors import collecting_warnings, warn
from bayesreg.progress import working
from bayesreg.report.page import house_style


def test_no_analysis_turns_warnings_off_even_for_a_moment(six_rows, tmp_path, monkeypatch):
    """Another thread that saves the filters in that moment would put them back for good."""
    model = br.Model("y ~ 剂量", six_rows.rename(columns={"x": "剂量"}))
    many = br.Model("y ~ 1", {"y": np.random.default_rng(0).normal(size=5001)})
    silenced, leave = [], warnings.catch_warnings.__exit__

    def noting(self, *failure):
        ignored = (kind for action, _, kind, *_ in warnings.filters if action == "ignore")
        silenced.extend(kind for kind in ignored if issubclass(br.BayesregWarning, kind))
        return leave(self, *failure)

    with monkeypatch.context() as patch:
        patch.setattr(warnings.catch_warnings, "__exit__", noting)
        model.fit("gibbs", seed=1).report(tmp_path / "report.html", nuts=False)
        many.ols().tests()
    assert not silenced


def test_the_chains_statistics_are_arvizs():
    chains = np.random.default_rng(0).normal(size=(2, 4, 301)).cumsum(axis=-1)
    assert ChainStatistics().ess(chains) == approx(array_stats.ess(chains), rel=1e-10)
    assert ChainStatistics().mcse(chains) == approx(array_stats.mcse(chains), rel=1e-10)


def test_a_thread_collects_only_its_own_warnings():
    with collecting_warnings() as messages, ThreadPoolExecutor() as pool:
        warn("mine")
        with pytest.warns(br.BayesregWarning, match="theirs"):
            pool.submit(warn, "theirs").result()
    assert messages == ["mine"]


def test_reports_that_overlap_leave_matplotlibs_settings_alone():
    first_in, second_in, first_out = (threading.Event() for _ in range(3))

    def second():
        first_in.wait()
        with house_style():
            second_in.set()
            first_out.wait()

    with matplotlib.rc_context({"font.size": 17}), ThreadPoolExecutor() as pool:
        before, done = dict(matplotlib.rcParams), pool.submit(second)
        with house_style():
            first_in.set()
            second_in.wait(0.2)
        first_out.set()
        done.result()
        assert dict(matplotlib.rcParams) == before


def test_loading_a_preliz_prior_leaves_matplotlibs_settings_alone():
    code = """
import matplotlib
from bayesreg.storage.distributions import decode
decode({"family": "preliz.Normal", "mu": 0, "sigma": 1})
assert matplotlib.rcParams["savefig.bbox"] is None
"""
    subprocess.run([sys.executable, "-c", code], check=True)


def test_there_need_be_no_standard_streams(six_rows, monkeypatch):
    expected = repr(br.Model("y ~ x", six_rows).fit("gibbs", seed=1))
    monkeypatch.setattr(sys, "stderr", None)
    monkeypatch.setattr(sys, "stdout", None)
    assert repr(br.Model("y ~ x", six_rows).fit("gibbs", seed=1)) == expected


def test_the_spinner_leaves_the_standard_streams_in_place(monkeypatch):
    terminal = io.TextIOWrapper(io.BytesIO(), "cp1252")
    monkeypatch.setattr(terminal, "isatty", lambda: True)
    monkeypatch.setattr(sys, "stderr", terminal)
    monkeypatch.setenv("TERM", "xterm")
    output = sys.stdout
    with working("Running"):
        assert (sys.stdout, sys.stderr) == (output, terminal)
    assert b"Running" in terminal.buffer.getvalue()


def test_fits_that_overlap_give_blas_its_threads_back():
    def threads():
        return {each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"}

    with threadpool_limits(2, "blas"):
        before, first, second = threads(), ExitStack(), ExitStack()
        first.enter_context(one_blas_thread())
        second.enter_context(one_blas_thread())
        first.close()
        assert threads() <= {1}
        second.close()
        assert threads() == before
