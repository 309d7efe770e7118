"""Whatever state Numba's cache is in, compiled code gives the answer that its source does."""

import errno
import importlib
import os
import subprocess
import sys

import numba
import pytest

HEAD = "from bayesreg.engines.compiling import compiled\n"
CALLEE = HEAD + "@compiled\ndef step(x):\n    return x + {}\n"
CALLER = HEAD + "from toy_callee import step\n@compiled\ndef twice(x):\n    return step(step(x))\n"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    (tmp_path / "toy_callee.py").write_text(CALLEE.format(1))
    (tmp_path / "toy_caller.py").write_text(CALLER)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")
    return tmp_path


def run_afresh():
    """The answer, and whether its code came from the disk."""
    twice = importlib.import_module("toy_caller").twice
    answer = twice(10)
    del sys.modules["toy_caller"], sys.modules["toy_callee"]
    return answer, bool(twice.stats.cache_hits)


def test_compiled_code_is_kept(folder):
    assert [run_afresh(), run_afresh()] == [(12, False), (12, True)]


def test_a_change_in_another_file_is_noticed(folder):
    run_afresh()
    (folder / "toy_callee.py").write_text(CALLEE.format(100))
    assert run_afresh() == (210, False)


@pytest.mark.parametrize("kept", [0, 100])
@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
def test_a_cut_cache_is_mended(folder, suffix, kept):
    run_afresh()
    for path in folder.glob(f"__pycache__/*.{suffix}"):
        os.truncate(path, kept)
    assert [run_afresh(), run_afresh()] == [(12, False), (12, True)]


def test_a_full_disk(folder, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "replace", full)
    assert [run_afresh(), run_afresh()] == [(12, False), (12, False)]


@pytest.mark.skipif(sys.platform != "linux", reason="moves the user's cache as Linux does")
def test_nowhere_to_keep_a_cache(folder, monkeypatch):
    (folder / "__pycache__").touch()  # a file, in which not even root can make another
    monkeypatch.setenv("XDG_CACHE_HOME", str(folder / "__pycache__"))
    assert [run_afresh(), run_afresh()] == [(12, False), (12, False)]


@pytest.mark.calibration
def test_a_cut_cache_of_pytensors(tmp_path):
    def python(code):
        command = [sys.executable, "-c", f"import bayesreg as br, preliz as pz; {code}"]
        environment = os.environ | {"PYTENSOR_FLAGS": f"base_compiledir={tmp_path}"}
        return subprocess.run(command, env=environment, capture_output=True, text=True, check=False)

    nuts = "print(br.Model('time ~ dose', br.datasets.allergy()).fit('nuts', seed=1))"
    prior = "br.Prior(slopes=pz.Laplace(0, 1))"
    expected = python(f"{nuts}; {prior}").stdout
    for path in tmp_path.rglob("*.nbc"):
        os.truncate(path, 100)
    again = python(f"{nuts}; {prior}")
    assert "Posterior by NUTS" in expected
    assert again.stdout == expected
    assert "BayesregError: PreliZ cannot use its compiled code" in again.stderr
