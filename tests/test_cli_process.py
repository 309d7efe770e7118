"""The command as a process of its own, between real pipes."""

import json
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


def test_an_ascii_console_gets_signs_by_name():
    table = "ação,y\n1,3\n2,5\n3,7\n4,9\n".encode()
    ascii_only = {"PYTHONIOENCODING": "ascii"}
    result = run("-m", "bayesreg", "fit", "-", "y ~ .", input=table, env=ascii_only)
    assert result.returncode == 0
    assert r"beta[a\N{LATIN SMALL LETTER C WITH CEDILLA}" in result.stdout.decode("ascii")
    assert r"so \N{GREEK SMALL LETTER SIGMA} = 0" in result.stderr.decode("ascii")


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX pipes")
def test_a_closed_pipe_ends_the_run_quietly():
    reader, writer = os.pipe()
    os.close(reader)
    result = run("-m", "bayesreg", "--version", stdout=writer)
    os.close(writer)
    assert (result.returncode, result.stderr) == (141, b"")


posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX files")
PREDICT = ("-m", "bayesreg", "predict", "allergy", "time ~ dose", "--at", "dose=4")


@posix
def test_closed_standard_input_is_an_empty_table():
    result = run("-m", "bayesreg", "fit", "-", "y ~ x", preexec_fn=lambda: os.close(0))
    assert result.returncode == 2
    assert result.stderr.startswith(b"Error: ")
    assert b"empty" in result.stderr


@posix
def test_closed_standard_output_is_refused():
    result = run(*PREDICT, preexec_fn=lambda: os.close(1))
    assert result.returncode == 2
    assert result.stderr.startswith(b"Error: Standard output is closed")


@posix
def test_closed_standard_error_keeps_warnings_out_of_the_json():
    words, table = ("fit", "-", "y ~ x", "--json"), b"x,y\n1,2\n2,\n3,5\n4,4\n5,7\n6,8\n"
    result = run("-m", "bayesreg", *words, input=table, preexec_fn=lambda: os.close(2))
    assert json.loads(result.stdout)["dropped"] == 1


@posix
def test_standard_output_that_cannot_be_written_is_one_line(tmp_path):
    (tmp_path / "log").touch()
    with (tmp_path / "log").open("rb") as read_only:
        result = run("-m", "bayesreg", "--version", stdout=read_only)
    assert (result.returncode, len(result.stderr.splitlines())) == (2, 1)


@posix
def test_output_to_where_standard_output_goes_is_added_there(tmp_path):
    log = tmp_path / "log"
    log.write_text("earlier\n")
    with log.open("ab") as appended:
        run(*PREDICT, "--output", log, stdout=appended)
    assert log.read_text().startswith("earlier\ndose,mean,")
