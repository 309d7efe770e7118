"""The files of other programs, and compressed files."""

import bz2
import gzip
import io
import lzma
import sys
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from bayesreg.errors import BayesregError
from bayesreg.files import Record, read_batches, read_table

R_FILES = Path(__file__).parent / "fixtures" / "r_files"
TABLE = pd.DataFrame({"x": [1.0, 2, 4], "y": [0.1 + 0.2, 4.9, 7.2], "g": ["São", "b", "São"]})
CSV = TABLE.to_csv(index=False).encode()


def read(content, **options):
    return read_table(io.BytesIO(content), **options)


def zipped(members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, member in members.items():
            archive.writestr(name, member)
    return content.getvalue()


WRITERS = {
    "Stata": lambda path: TABLE.to_stata(path, write_index=False, version=118),
    "old Stata": lambda path: TABLE.to_stata(path, write_index=False, version=114),
    "SPSS": lambda path: pyreadstat.write_sav(TABLE, path),
    "packed SPSS": lambda path: pyreadstat.write_sav(TABLE, path, compress=True),
    "Feather": TABLE.to_feather,
    "gzip": lambda path: path.write_bytes(gzip.compress(CSV)),
    "bzip2": lambda path: path.write_bytes(bz2.compress(CSV)),
    "xz": lambda path: path.write_bytes(lzma.compress(TABLE.to_parquet())),
    "zip": lambda path: path.write_bytes(zipped({"a/b.csv": CSV, "__MACOSX/a/._b.csv": b"?"})),
}


@pytest.mark.parametrize("kind", WRITERS)
def test_format(tmp_path, kind):
    path = tmp_path / "data"
    WRITERS[kind](path)
    assert read_table(path).to_dict("list") == TABLE.to_dict("list")
    assert pd.concat(read_batches(path, ["y"]))["y"].tolist() == TABLE["y"].tolist()
    content = path.read_bytes()
    with pytest.raises(BayesregError, match="cut off"):
        read(content[: len(content) // 2])


@pytest.mark.parametrize("orient", ["records", "columns", "split", "table", "lines"])
def test_json(orient):
    options = {"orient": "records", "lines": True} if orient == "lines" else {"orient": orient}
    table = TABLE.round(1)
    content = table.to_json(**options, force_ascii=False).encode()
    assert read(content, columns=["x", "y", "g"]).to_dict("list") == table.to_dict("list")


def test_json_values_are_read_as_cells():
    frame = read(
        b'[{"g": " S\\u00e3o ", "y": "1,5"}, {"g": "Sa\\u0303o", "y": 2.125}, {"y": "n/a"}]'
    )
    assert frame["g"].dropna().tolist() == ["São", "São"]
    np.testing.assert_array_equal(frame["y"], [1.5, 2.125, np.nan])


@pytest.mark.parametrize("write", [pyreadstat.write_sav, pyreadstat.write_dta])
def test_value_labels(tmp_path, write):
    path = tmp_path / "survey"
    table = pd.DataFrame({"income": [2, 1, 9, 2], "age": [25, 60, 99, 41]})
    labels = {"income": {1: "low", 2: "high", 9: "refused"}, "age": {99: "unknown"}}
    write(table, path, variable_value_labels=labels)
    frame = read_table(path)
    assert frame["income"].tolist() == ["high", "low", "refused", "high"]
    assert list(frame["income"].cat.categories) == ["low", "high", "refused"]
    assert frame["age"].tolist() == [25, 60, 99, 41]
    assert "only some" in Record.from_json(frame.attrs["reading"]).sentences()[-1]
    for missing in ([9], ["refused"]):
        assert list(read_table(path, missing=missing)["income"].cat.categories) == ["low", "high"]


def test_values_that_spss_declares_missing(tmp_path):
    path = tmp_path / "survey.sav"
    pyreadstat.write_sav(pd.DataFrame({"age": [25.0, 88]}), path, missing_ranges={"age": [88]})
    np.testing.assert_array_equal(read_table(path)["age"], [25, np.nan])


def test_missing_extra_is_named(tmp_path, monkeypatch):
    WRITERS["SPSS"](tmp_path / "data")
    monkeypatch.setitem(sys.modules, "pyreadstat", None)
    with pytest.raises(BayesregError, match=r"SPSS.*pip install pyreadstat"):
        read_table(tmp_path / "data")


def test_rds():
    frame = read_table(R_FILES / "tibble.rds")
    assert {name: column.dropna().tolist() for name, column in frame.items()} == {
        "x": [1, 2],
        "y": [3.1, 7.2],
        "g": ["médio", "baixo"],
        "ok": [True, False],
        "day": [pd.Timestamp("2020-01-02"), pd.Timestamp("1960-03-04")],
        "lasted": [pd.Timedelta(minutes=90), pd.Timedelta(minutes=1)],
        "sex": ["f", "m"],
    }
    assert list(frame["g"].cat.categories) == ["médio", "baixo"]
    with pytest.raises(BayesregError, match="no data frame"):
        read_table(R_FILES / "vector.rds")


def test_rdata():
    path = R_FILES / "workspace.RData"
    with pytest.raises(BayesregError, match=r"'first', 'second'.*--sheet first"):
        read_table(path)
    assert read_table(path, sheet="first").to_dict("list") == {"x": [1, 2], "y": [3.1, 4.9]}
    frame = read_table(path, columns=["x", "z"])
    assert frame["z"].tolist() == [7, 8]
    assert "'second'" in Record.from_json(frame.attrs["reading"]).sentences()[0]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"%PDF-1.7\n1 0 obj\n", "is a PDF document"),
        (b"\x89PNG\r\n\x1a\n", "is a picture"),
        (b"<!DOCTYPE html>\n<html>", "is a web page"),
        (bytes(12) + b"\xc2\xea\x81\x60", "is a SAS data set"),
        (b"SQLite format 3\0", "is an SQLite database"),
        (zipped({"[Content_Types].xml": b"", "word/document.xml": b""}), "is a Word document"),
        (zipped({"a.csv": CSV, "b.csv": CSV}), r"2 files \(a.csv, b.csv\)"),
        (gzip.compress(gzip.compress(gzip.compress(gzip.compress(CSV)))), "within archives"),
        (b'{"a": 1, "b": 2}', "holds no table"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_other_file_is_named(content, message):
    with pytest.raises(BayesregError, match=message):
        read(content)


@pytest.mark.parametrize(
    "pack",
    [
        gzip.compress,
        bz2.compress,
        lzma.compress,
        lambda content: zipped({"a.csv": content}),
        lambda content: zipped({"[Content_Types].xml": b"", "xl/worksheets/sheet1.xml": content}),
    ],
)
def test_file_that_unpacks_past_the_limit(monkeypatch, pack):
    monkeypatch.setattr("bayesreg.files.formats.UNPACKED_BYTES", 10_000)
    with pytest.raises(BayesregError, match="limit of 10,000 bytes"):
        read(pack(CSV * 1_000))


@pytest.mark.parametrize("write", [TABLE.to_parquet, TABLE.to_feather])
def test_too_many_values_to_hold(tmp_path, monkeypatch, write):
    monkeypatch.setattr("bayesreg.limits.NUMBERS_IN_MEMORY", 8)
    write(tmp_path / "data")
    with pytest.raises(BayesregError, match="Too many values"):
        read_table(tmp_path / "data")
