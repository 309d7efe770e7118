"""Rows that sum up others are left out, and rows that only look like them are kept."""

import io
import warnings

import numpy as np
import pandas as pd
import pytest

from bayesreg.errors import BayesregError, BayesregWarning
from bayesreg.files import Record, read_batches, read_table

NORTH = "AM;410;31,5\nPA;872;22,4\nRR;63;40,9\n"
SOUTH = "PR;1159;18,2\nSC;733;25,1\nRS;1146;17,7\n"
PEOPLE = [410, 872, 63, 1159, 733, 1146]


def read(text, **options):
    return read_table(io.BytesIO(text.encode()), **options)


@pytest.mark.parametrize(
    ("rows", "lines"),
    [
        (f"Total;4383;155,8\n{NORTH}{SOUTH}", "Line 2 "),
        (f"Brasil;4383;155,8\n{NORTH}{SOUTH}", "Line 2 "),
        (f"Brasil;4383;21,9\n{NORTH}{SOUTH}", "Line 2 "),  # a rate does not add up
        (f"{NORTH}Brasil;4383;155,8\n{SOUTH}", "Line 5 "),
        (f"{NORTH}{SOUTH};4383;155,8\n", "Line 8 "),
        (f"{NORTH}{SOUTH};4383;\n", "Line 8 "),
        (f"{NORTH}{SOUTH}Total;4400;\n", "Line 8 "),
        (f"{NORTH}{SOUTH}Total;5100;170,2\n", "Line 8 "),  # of a longer table
        (f"{NORTH}{SOUTH}Média;730,5;25,97\n", "Line 8 "),
        (f"{NORTH}{SOUTH}Média;730,5;25,97\nMáximo;1159;40,9\n", "Lines 8, 9 "),
        (f"{NORTH}Norte Total;1345;94,8\n{SOUTH}Sul Total;3038;61\n", "Lines 5, 9 "),
        (f"{NORTH}Norte Total;1345;94,8\n{SOUTH}", "Line 5 "),
        (f"{NORTH}Norte;1345;94,8\n{SOUTH}Sul;3038;61\nBrasil;4383;155,8\n", "Lines 5, 9, 10 "),
        (f"Brasil;4383;22\nNorte;1345;26\n{NORTH}Sul;3038;20\n{SOUTH}", "Lines 2, 3, 7 "),
        (f"Brasil;4383;155,8\nNorte;1345;94,8\nSul;3038;61\n{NORTH}{SOUTH}", "Lines 2, 3, 4 "),
    ],
)
@pytest.mark.parametrize("header", ["uf;people;rate\n", ";people;rate\n"])
def test_sums_are_left_out(header, rows, lines):
    with pytest.warns(BayesregWarning, match=f"{lines}.*left out") as caught:
        frame = read(header + rows, columns=["people"])
    assert frame["people"].tolist() == PEOPLE
    assert Record.from_json(frame.attrs["reading"]).concerns() == [str(caught[0].message)]


def test_sum_in_a_table_without_labels():
    with pytest.warns(BayesregWarning, match="Line 8 "):
        frame = read("x,y\n1,3.1\n2,4.9\n3,7.2\n4,8.8\n5,11.1\n6,13.0\n21,48.1\n")
    assert frame["x"].tolist() == [1, 2, 3, 4, 5, 6]


def test_named_subtotals_of_small_numbers():
    with pytest.warns(BayesregWarning, match="Lines 4, 7 "):
        assert len(read("g,y\na,1\nb,1\nNorte Total,2\nc,0\nd,1\nSul Total,1\n")) == 4


def test_level_that_sums_the_other_levels():
    parts = {"men": [5120, 5233, 5391], "women": [5307, 5480, 5566], "both": [10427, 10713, 10957]}
    table = pd.DataFrame(parts).melt(var_name="sex", value_name="people")
    with pytest.warns(BayesregWarning, match="Lines 8, 9, 10 "):
        assert set(read(table.to_csv(index=False))["sex"]) == {"men", "women"}


@pytest.mark.parametrize(
    "text",
    [
        "x,y\n1,2\n2,4\n3,6\n",
        "x,y\n1,3.1416\n2,6.2832\n3,9.4248\n1,3.1416\n2,6.2832\n3,9.4248\n",
        "minutes,y\n5,1.2\n10,1.9\n15,2.7\n30,4.1\n60,6.3\n",
        "size,y\n" + "".join(f"{2**power},{power}\n" for power in range(24)),
        "a,b,c\n-1,-1,1\n1,-1,-1\n-1,1,-1\n1,1,1\n0,0,0\n",
        "cover,dose,y\nNenhum,10,3.1\nParcial,20,4.9\nTotal,30,7.2\n",
        "cover,dose,y\n" + "Nenhum,1,3.1\nParcial,2,4.9\nTotal,3,7.2\n" * 2,
        "cover,y\nParcial,3.1\nParcial,4.9\nNenhum,2.2\nNenhum,1.8\nTotal,7.2\n",
        "level,y\nAlta,9.1\nAlta,8.4\nBaixa,2.2\nBaixa,1.8\nMédia,5.9\n",
        "brand,price\nAle,5.49\nBR,5.79\nEsso,5.65\nIpiranga,5.72\nShell,5.89\nTotal,5.95\n",
    ],
)
def test_sound_table_keeps_its_rows(text):
    assert len(read(text)) == text.count("\n") - 1


def test_long_columns_of_either_sign_keep_their_rows():
    for seed in range(10):
        table = pd.DataFrame(np.random.default_rng(seed).normal(size=(1_000, 3)).round(3))
        assert len(read(table.add_prefix("x").to_csv(index=False))) == 1_000


def test_last_line_keeps_a_sum_and_says_so():
    with pytest.warns(BayesregWarning, match="Line 2 .*read as data"):
        assert len(read(f"uf;people;rate\nBrasil;4383;155,8\n{NORTH}{SOUTH}", last_line=8)) == 7


def test_sum_that_could_well_be_chance_is_kept_with_a_warning():
    with pytest.warns(BayesregWarning, match="Line 6 .*read as data"):
        assert len(read("y\n2\n1\n4\n3\n10\n")) == 5


@pytest.mark.parametrize("place", [0, 150, 300])
def test_sum_in_a_long_table_is_an_error(monkeypatch, place):
    monkeypatch.setattr("bayesreg.files.totals.SHORT_ROWS", 100)
    monkeypatch.setattr("bayesreg.files.reading.BATCH_ROWS", 100)
    values = np.random.default_rng(1).integers(1_000, size=300)
    text = "y\n" + "\n".join(map(str, np.insert(values, place, values.sum())))
    with pytest.raises(BayesregError, match=f"{values.sum()} sums up.*Remove"):
        read(text)
    with pytest.raises(BayesregError, match=f"{values.sum()} sums up.*Remove"):
        list(read_batches(io.BytesIO(text.encode()), ["y"]))


def sound_table(rng):
    """Small, coarse and skewed, as are the tables most apt to add up by chance."""
    rows = rng.choice([3, 4, 5, 6, 8, 10, 15, 30, 100])
    kinds = [
        np.arange(1, rows + 1),
        2000 + np.arange(rows),
        2 ** (np.arange(rows) % 20),
        np.resize([10, 20, 30], rows),
        rng.integers(0, 2, rows),
        rng.integers(1, 6, rows),
        rng.poisson(rng.choice([0.5, 3, 20]), rows),
        rng.normal(0, 3, rows).round(rng.integers(3)),
        rng.normal(50, 10, rows).round(rng.integers(3)),
        rng.lognormal(rng.choice([1, 3, 8]), 1.5, rows).round(rng.choice([0, 2])),
        np.append(rng.integers(100, 2_000, rows - 1), 999),
    ]
    labels = [
        [f"city {row}" for row in range(rows)],
        rng.choice(["Nenhum", "Parcial", "Total"], rows),
        np.resize(["Nenhum", "Parcial", "Total"], rows),
        np.resize(["Baixa", "Alta", "Média"], rows),
        rng.choice(["a", "b", ""], rows, p=[0.45, 0.45, 0.1]),
    ]
    columns = {"g": labels[rng.integers(len(labels))]} if rng.random() < 0.8 else {}
    chosen = rng.integers(len(kinds), size=rng.integers(1, 5))
    return pd.DataFrame(columns | {f"x{j}": kinds[kind] for j, kind in enumerate(chosen)})


def false_alarms(count, seed):
    """How many sound tables are refused or lose a row, and how many more give a warning."""
    rng = np.random.default_rng(seed)
    harmed = warned = 0
    for _ in range(count):
        table = sound_table(rng)
        with warnings.catch_warnings(record=True, action="always") as caught:
            try:
                is_whole = len(read(table.to_csv(index=False), columns=list(table))) == len(table)
            except BayesregError:
                is_whole = False
        harmed += not is_whole
        warned += is_whole and bool(caught)
    return harmed, warned


def test_sound_tables_are_read_whole():
    assert false_alarms(100, seed=1) == (0, 0)


@pytest.mark.calibration
def test_rate_of_false_alarms(capsys):
    harmed, warned = false_alarms(5_000, seed=3)
    with capsys.disabled():
        print(f"Of 5,000 sound tables, {harmed} were refused or lost a row, and {warned} warned.")
    assert harmed <= 10
    assert warned <= 10
