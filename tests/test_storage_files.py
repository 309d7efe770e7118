"""The file itself: its version, its faults, and what a failed write leaves behind."""

import json
import shutil
import signal
import subprocess
import sys
import zlib
from pathlib import Path

import h5py
import numpy as np
import pytest
import xarray as xr

import bayesreg as br

VERSION_1 = Path(__file__).parent / "fixtures" / "version_1.nc"


@pytest.fixture
def path(tmp_path):
    return Path(shutil.copy(VERSION_1, tmp_path / "fit.nc"))


def python(code, *arguments):
    command = [sys.executable, "-c", code, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=False, timeout=120)


def rewrite(path, old, new, *, checksum=True):
    with h5py.File(path, "r+") as file:
        attributes = file["bayesreg"].attrs
        assert old in attributes["record"]
        attributes["record"] = attributes["record"].replace(old, new)
        if checksum:
            attributes["crc32"] = zlib.crc32(attributes["record"].encode())


def test_version_1_still_loads():
    """This file is never written again: every later release must read it."""
    fit = br.load(VERSION_1)
    assert fit.model.formula == "time ~ scale(dose) + site"
    assert fit.model.coefficients == ("Intercept", "scale(dose)", "site[T.north]")
    assert (fit.model.n, fit.method, fit.seed) == (10, "exact", 1)
    assert "1 row was dropped for missing values (k)" in repr(fit)
    assert fit.problem.stated == br.Prior(
        slopes={"site": br.Normal(0, sd=5)}, sigma2=br.InverseGamma(2, 8)
    )
    assert fit.draws.beta[1, 3].tolist() == [
        15.99657468089024,
        7.179661022854145,
        -2.9352081477738357,
    ]
    means = [16.8869728, 6.0639225, -3.6571414, 2.3404919, 5.7870573]
    assert fit.summary()["mean"].tolist() == pytest.approx(means)
    predicted = fit.predict({"dose": [6], "site": ["north"]}, weights=2).iloc[0]
    assert predicted[["mean", "lower", "upper"]].tolist() == pytest.approx(
        [13.5142862, 9.8337146, 17.2404935]
    )
    assert fit.log_evidence() == pytest.approx(-28.1648626)
    assert fit.loo().elpd == pytest.approx(-22.8476937)
    assert list(fit.predict().index) == list("abcdefghij")


def test_a_new_process_predicts_the_same(tmp_path, six_rows):
    fit = br.Model("y ~ scale(x) + g", six_rows.assign(g=list("babbaa"))).fit(draws=10)
    fit.save(tmp_path / "fit.nc")
    code = """
import sys, bayesreg as br
print(br.load(sys.argv[1]).predict({"x": [2.5], "g": ["b"]}).to_numpy().tolist())
"""
    printed = python(code, tmp_path / "fit.nc").stdout
    assert json.loads(printed) == fit.predict({"x": [2.5], "g": ["b"]}).to_numpy().tolist()


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_a_save_that_is_killed_midway_leaves_the_old_file(path):
    """The kernel kills the process as soon as it has written 20,000 bytes to any file."""
    code = """
import resource, signal, sys, bayesreg as br
sys.dont_write_bytecode = True
fit = br.rls([1, 2, 3, 4], [1, 3, 2, 5]).fit(draws=10)
signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))
fit.save(sys.argv[1])
"""
    assert python(code, path).returncode == -signal.SIGXFSZ
    assert [each.stat().st_size for each in path.parent.glob(".*.partial")] == [20_000]
    assert path.read_bytes() == VERSION_1.read_bytes()


def test_saving_over_the_file_that_a_fit_came_from(path):
    fit = br.load(path)
    fit.update({"time": [30], "dose": [10], "site": ["north"], "w": [1]}).save(path)
    assert br.load(path).model.n == 11
    assert fit.idata["observed_data"]["y"].size == 10
    assert list(path.parent.iterdir()) == [path]


def test_the_file_is_closed_after_loading(path):
    fit = br.load(path)
    h5py.File(path, "w").close()  # HDF5 refuses this while the file is open
    assert fit.posterior["beta"].shape == (2, 4, 3)


def test_unused_columns_are_not_saved(tmp_path, six_rows):
    br.Model("y ~ x", six_rows.assign(patient="Ana Silva")).fit(draws=4).save(tmp_path / "fit.nc")
    content = (tmp_path / "fit.nc").read_bytes()
    assert b"y ~ x" in content
    assert b"patient" not in content
    assert b"Ana Silva" not in content


def test_a_name_that_netcdf_cannot_hold(path, six_rows):
    fit = br.rls(six_rows.x.rename("a\0b"), six_rows.y).fit(draws=4)
    with pytest.raises(br.BayesregError, match="refuses a name"):
        fit.save(path)
    assert path.read_bytes() == VERSION_1.read_bytes()


@pytest.mark.parametrize("kept", [9, 50_000, -1])
def test_a_cut_off_file(path, kept):
    path.write_bytes(path.read_bytes()[:kept])
    with pytest.raises(br.BayesregError, match="cut off or damaged"):
        br.load(path)


@pytest.fixture(params=["format 1", "format 2"])
def either_format(request, path):
    if request.param == "format 2":
        br.load(path).save(path)
    return path


def test_a_zeroed_sector_in_the_heap_of_text_is_refused_and_does_not_hang(either_format):
    content = bytearray(either_format.read_bytes())
    start = content.index(b"GCOL") + 16
    content[start : start + 512] = bytes(512)
    either_format.write_bytes(content)
    done = python("import sys, bayesreg; bayesreg.load(sys.argv[1])", either_format)
    assert "BayesregError" in done.stderr
    assert "cut off or damaged" in done.stderr


def test_any_change_to_a_new_file_is_noticed(path):
    br.load(path).save(path)
    content = path.read_bytes()
    places = [*range(8, len(content), 499), len(content) - 48, len(content) - 1]
    flipped = [content[:at] + bytes([content[at] ^ 1]) + content[at + 1 :] for at in places]
    for changed in [*flipped, content[:-1], content[:-48], content + b"\0"]:
        path.write_bytes(changed)
        with pytest.raises(br.BayesregError, match="cut off or damaged"):
            br.load(path)


@pytest.mark.calibration
@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX limits")
@pytest.mark.parametrize(
    ("kind", "rounds"), [("prior_files", 1500), ("damaged_bytes", 90), ("altered_records", 70)]
)
def test_fuzzed_files_raise_only_our_error(kind, rounds, tmp_path):
    script = Path(__file__).with_name("fuzz_storage.py")
    command = [sys.executable, script, kind, tmp_path, str(rounds), "0"]
    done = subprocess.run(command, capture_output=True, text=True, check=True, timeout=300)
    *faults, tally = done.stdout.splitlines()
    assert not faults
    assert 0 < int(tally.split()[0]) < rounds  # some are refused, and some get through


def test_a_changed_number_is_noticed(path):
    draw = br.load(path).draws.beta[1, 3].tobytes()
    path.write_bytes(path.read_bytes().replace(draw, np.ones(3).tobytes()))
    with pytest.raises(br.BayesregError, match="cut off or damaged"):
        br.load(path)


def test_a_changed_record_is_noticed(path):
    rewrite(path, '"mean": 5.9', '"mean": 6.9', checksum=False)
    with pytest.raises(br.BayesregError, match="cut off or damaged"):
        br.load(path)


def test_foreign_files(path):
    xr.Dataset({"y": ("row", [1.0])}).to_netcdf(path, engine="h5netcdf")
    with pytest.raises(br.BayesregError, match="not a fit saved by bayesreg"):
        br.load(path)
    path.write_text("x,y\n1,2\n")
    with pytest.raises(br.BayesregError, match="not a fit saved by bayesreg"):
        br.load(path)
    with pytest.raises(br.BayesregError, match="No such file"):
        br.load(path.with_name("absent.nc"))


def test_a_newer_format(path):
    with h5py.File(path, "r+") as file:
        file.attrs["bayesreg_format"] = 99
    with pytest.raises(br.BayesregError, match=r"format 99.*Upgrade"):
        br.load(path)


def test_a_formula_from_a_file_meets_the_allow_list(path):
    marker = path.with_name("marker")
    rewrite(path, "scale(dose)", f"open('{marker.as_posix()}', 'w')")
    with pytest.raises(br.BayesregError, match=r"cannot call open\(\)"):
        br.load(path)
    assert not marker.exists()


def test_a_family_from_a_file_meets_the_allow_list(path):
    rewrite(path, '"InverseGammaKernel"', '"preliz.maxent"')
    with pytest.raises(br.BayesregError, match="No family named 'maxent'"):
        br.load(path)
