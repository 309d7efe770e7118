"""What is not a plain file is written through or refused, and never replaced."""

import os
import socket
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import bayesreg as br
from bayesreg.writing import replacing

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX files")


def test_a_fit_is_saved_through_a_fifo(tmp_path, six_rows):
    fit, fifo = br.Model("y ~ x", six_rows).fit(draws=4), tmp_path / "fifo"
    os.mkfifo(fifo)
    with ThreadPoolExecutor() as pool:
        received = pool.submit(fifo.read_bytes)
        fit.save(fifo)
    assert fifo.is_fifo()
    (tmp_path / "fit.nc").write_bytes(received.result())
    assert br.load(tmp_path / "fit.nc").posterior.equals(fit.posterior)


def test_a_socket_and_a_folder_are_refused(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # a socket's path must be short
    with socket.socket(socket.AF_UNIX) as own:
        own.bind("socket")
        for name, kind in [("socket", "a socket"), (".", "a folder")]:
            with pytest.raises(br.BayesregError, match=kind), replacing(name):
                pass
    assert (tmp_path / "socket").is_socket()
