"""The command as a process of its own, between real pipes."""

import os
import subprocess
import sys

import pytest


def run(*arguments, env=None, **options):
    command = [sys.executable, *arguments]
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
    return subprocess.run(command, env={**os.environ, **(env or {})}, check=False, **streams)


def test_help_imports_nothing_heavy():
    result = run("-X", "importtime", "-m", "bayesreg", "fit", "--help", text=True)
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"numpy", "pandas", "rich"}
    assert 'bayesreg fit allergy "time ~ dose"' in result.stdout


@pytest.mark.parametrize("command", ["fit", "compare", "average"])
def test_a_mistyped_prior_is_caught_before_the_heavy_imports(command):
    words = (command, "allergy", "time ~ dose", "--prior", "vaga")
    result = run("-X", "importtime", "-m", "bayesreg", *words, text=True)
    assert "There is no file 'vaga'" in result.stderr
    assert "numpy" not in result.stderr


def test_a_warning_shows_once_where_both_streams_meet():
    table = b"x,y\n1,2\n2,\n3,5\n4,4\n5,7\n6,8\n"
    result = run("-m", "bayesreg", "fit", "-", "y ~ x", input=table, stderr=subprocess.STDOUT)
    assert result.stdout.count(b"dropped") == 1


def test_an_ascii_console_gets_signs_spelt_out():
    table = "ação,y\n1,3\n2,5\n3,7\n4,9\n".encode()
    ascii_only = {"PYTHONIOENCODING": "ascii"}
    result = run("-m", "bayesreg", "fit", "-", "y ~ .", input=table, env=ascii_only)
    assert result.returncode == 0
    assert "beta[acao]" in result.stdout.decode("ascii")
    assert "so sigma = 0" in result.stderr.decode("ascii")


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX pipes")
def test_a_closed_pipe_ends_the_run_quietly():
    reader, writer = os.pipe()
    os.close(reader)
    result = run("-m", "bayesreg", "--version", stdout=writer)
    os.close(writer)
    assert (result.returncode, result.stderr) == (141, b"")
