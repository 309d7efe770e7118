"""Clutter gives the same model or an error, and no text gives anything but a table or an error."""

import io
import time
import warnings

import numpy as np
import openpyxl
import pandas as pd
import pytest

import bayesreg as br
from bayesreg.errors import BayesregError, BayesregWarning
from bayesreg.files import read_batches, read_table


def random_table(rng):
    rows = 3 * rng.integers(2, 7)
    x = rng.uniform(1, 40, rows).round(1)
    y = (5 + 2 * x + rng.normal(size=rows)).round(2)
    return pd.DataFrame({"g": np.repeat(["a", "b", "c"], rows // 3), "x": x, "y": y})


def summed(rows, label):
    return [label, *np.sum([row[1:] for row in rows], axis=0).round(2).tolist()]


def with_sums(rng, header, rows):
    label = str(rng.choice(["Total", "Brasil", "", "Soma"]))
    if rng.random() < 0.5:
        return [header, *([summed(rows, label), *rows][:: rng.choice([1, -1])])]
    size, cluttered = len(rows) // 3, [header]
    for block in (rows[:size], rows[size:-size], rows[-size:]):
        cluttered += [*block, summed(block, label and f"{block[0][0]} {label}")]
    return cluttered + [summed(rows, label)] * rng.integers(2)


def with_comments(rng, header, rows):
    comments = [["# checked"], ["# run 2", 3.5], ["# a", 1.5, 7], ["#"], ["# g", "x", "y"], ["#3"]]
    lines = [header, *rows]
    for _ in range(3):
        lines.insert(rng.integers(len(lines) + 1), comments[rng.integers(len(comments))])
    return lines


def with_unnamed_columns(rng, header, rows):
    count = rng.integers(1, 5)
    return [header + [""] * count, *(row + [round(row[1] * row[2], 2)] * count for row in rows)]


def with_codes(rng, header, rows):
    code = float(rng.choice([-99, -999, -9999, -999.99, 9999, 99999]))
    for _ in range(rng.integers(1, 3)):
        rows.insert(rng.integers(len(rows) + 1), ["a", 7.5, code])
    return [header, *rows]


def save(rng, lines, path):
    if rng.random() < 0.25:
        book = openpyxl.Workbook()
        for line in lines:
            book.active.append(line)
        book.save(path)
        return
    separator, decimal = [(",", "."), (";", ","), ("\t", ".")][rng.integers(3)]
    text = "\n".join(separator.join(map(str, line)) for line in lines)
    path.write_text(text.replace(".", decimal))


def estimates(data):
    return br.Model("y ~ .", data, prior=br.Prior.reference()).fit().summary()["mean"]


@pytest.mark.filterwarnings("ignore::bayesreg.errors.BayesregWarning")
@pytest.mark.parametrize("clutter", [with_sums, with_comments, with_unnamed_columns, with_codes])
def test_clutter_gives_the_same_model(tmp_path, clutter):
    rng = np.random.default_rng(1)
    path = tmp_path / "data"
    for _ in range(15):
        table = random_table(rng)
        save(rng, clutter(rng, list(table), table.to_numpy().tolist()), path)
        if clutter is with_codes:
            with pytest.raises(BayesregError, match="missing="):
                estimates(path)
        else:
            pd.testing.assert_series_equal(estimates(path), estimates(table), rtol=1e-9)


def test_booleans_give_the_model_of_a_frame(tmp_path):
    table = random_table(np.random.default_rng(2)).assign(ok=lambda rows: rows.index % 2 == 0)
    table.to_csv(tmp_path / "data.csv", index=False)
    table.to_excel(tmp_path / "data.xlsx", index=False)
    table.set_axis(pd.Index(table.index**2, name="id")).to_parquet(tmp_path / "data.parquet")
    for path in tmp_path.iterdir():
        pd.testing.assert_series_equal(estimates(path), estimates(table), rtol=1e-9)


PIECES = [
    *(",", ";", "\t", " ", "|", "\n", "\r\n", "\r", "\n\n", '"', "#", "# ", "\0", "\ufeff", "\xa0"),
    *("0", "1", "-", "+", ".", "1.060", "2,5", "1e308", "1e-320", "1e999", "9" * 25, "inf", "nan"),
    *("%", "R$", "€", "(", ")", "−", "٣", "-9999", "999", "NA", "#N/D", "TRUE", "x", "y", "é"),
    *("Total", "Média", "Fonte:", "01/02/2020", "31/12/99", "jan/20", "0001-01-01", "8:30:00"),
]
OPTIONS = [
    *({}, {}, {}, {"columns": ["x", "y"]}, {"columns": []}, {"decimal": ","}, {"dayfirst": True}),
    *({"header": 2}, {"last_line": 4}, {"names": ["a", "b", "c"]}, {"missing": [1, "x", "2,5"]}),
]


def mangled_text(rng):
    def piece():
        return "".join(PIECES[at] for at in rng.integers(len(PIECES), size=rng.integers(1, 3)))

    table = random_table(rng)[: rng.integers(1, 12)].astype(object)
    if rng.random() < 0.5:
        table["x"] = rng.choice([piece(), piece()], len(table))
    text = table.to_csv(sep=rng.choice(list(",;\t ")), index=rng.random() < 0.2, escapechar="\\")
    for _ in range(rng.choice([0, 1, 3, 10, 40])):
        start = rng.integers(len(text) + 1)
        text = text[:start] + piece() + text[start + rng.integers(4) :]
    return text.encode(rng.choice(["utf-8", "utf-8", "utf-16", "cp1252"]), "ignore")


def read_or_refuse(content, options, *, in_batches):
    with warnings.catch_warnings(action="ignore", category=BayesregWarning):
        try:
            if in_batches:
                list(read_batches(io.BytesIO(content), **{"columns": ["x"]} | options))
            else:
                read_table(io.BytesIO(content), **options)
        except BayesregError:
            return False
    return True


@pytest.mark.calibration
def test_fuzz(monkeypatch):
    monkeypatch.setattr("bayesreg.files.reading.BATCH_ROWS", 3)
    rng = np.random.default_rng(3)
    read = []
    for count in range(1_500):
        content, options = mangled_text(rng), OPTIONS[rng.integers(len(OPTIONS))]
        start = time.process_time()
        read.append(read_or_refuse(content, options, in_batches=count % 4 == 0))
        assert time.process_time() - start < 2, content
    assert 0.2 < np.mean(read) < 0.8  # the texts reach beyond the first checks, and into them
