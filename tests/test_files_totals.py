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
        "level,x,y\nAlta,1,2\nBaixa,2,4\nAlta,3,5\nBaixa,4,4\nMediana,5,5\n",
        "level,y,note\nAlta,9.1,\nAlta,8.4,ok\nBaixa,2.2,\nBaixa,1.8,\nMédia,5.9,\n",
        "x,y\n1,3.1\n2,4.9\n3,7.2\n4,8.8\n2.5,6.0\n",  # a centre point
        "ppm,absorbance\n0,0\n1,0.102\n2,0.199\n3,0.305\n4,0.401\n10,1.004\n",
        "ppm,absorbance\n0.5,0.051\n1,0.102\n1.5,0.149\n2,0.205\n5,0.506\n",
        "ppm,absorbance\n5,0.110\n10,0.221\n15,0.329\n20,0.441\n50,1.102\n",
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


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("y\n2\n1\n4\n3\n10\n", 6),
        (
            "uf;pop;renda\nBrasil;203;1625\nN;17;1100\nNE;55;1020\nSE;85;1900\nS;30;1950\nCO;16;1850",
            2,
        ),
        ("x,y\n1,1\n2,0\n4,1\n8,1\n16,0\n32,1\n63,4\n", 8),
    ],
)
def test_sum_that_could_be_chance_is_an_error_that_last_line_settles(text, line):
    last_line = len(text.splitlines())
    with pytest.raises(BayesregError, match=f"Line {line} .*may sum up.*last_line={last_line} "):
        read(text)
    assert len(read(text, last_line=last_line)) == last_line - 1


@pytest.mark.parametrize(
    "foot",
    [
        ";21;48,1\n;3,5;8,02\n",
        ";3,5;8,016667\n",
        "x̄;3,5;8,02\n∑;21;48,1\n",
        "Soma;21;48,1\nn;6;6\n",
        "Média da turma;3,5;8\n",
        "Média;3,5;8,02\nDP;1,87;3,73\nVar;3,5;13,9\nMáx.;6;13\n",
    ],
)
@pytest.mark.parametrize("is_labelled", [True, False])
def test_statistics_under_a_table_are_left_out(foot, is_labelled):
    rows = "a;1;3,1\nb;2;4,9\nc;3;7,2\nd;4;8,8\ne;5;11,1\nf;6;13\n"
    text = f"name;x;y\n{rows}{foot}"
    if not is_labelled and "turma" not in foot:
        text = "\n".join(line.partition(";")[2] for line in text.splitlines())
    with pytest.warns(BayesregWarning, match="Lines? 8.*left out"):
        assert read(text)["y"].tolist() == [3.1, 4.9, 7.2, 8.8, 11.1, 13]


def test_mean_under_each_block_is_left_out():
    with pytest.warns(BayesregWarning, match="Lines 5, 9 .*left out"):
        frame = read(f"uf;people;rate\n{NORTH}Média;448,3;31,6\n{SOUTH}Média;1012,7;20,33\n")
    assert frame["people"].tolist() == PEOPLE


def test_row_that_happens_to_be_the_mean_stays_above_a_total():
    with pytest.warns(BayesregWarning, match="Line 8 "):
        assert len(read("g,x,y\na,4,9\nb,4,5\nc,2,3\nd,2,7\ne,3,6\nf,1,2\nTotal,16,32\n")) == 6


@pytest.mark.parametrize("blocks", [1, 8])
def test_row_with_a_gap_stays_where_totals_have_that_gap(blocks):
    table = pd.DataFrame(np.random.default_rng(1).uniform(1, 90, (800, 3)).round(1)).add_prefix("x")
    table.loc[250, "x2"] = np.nan
    parts = [part for _, part in table.groupby(table.index * blocks // 800)]
    totalled = [pd.concat([part, part[["x0", "x1"]].sum().to_frame().T.round(1)]) for part in parts]
    with pytest.warns(BayesregWarning, match="left out"):
        pd.testing.assert_frame_equal(read(pd.concat(totalled).to_csv(index=False)), table)


def test_subtotals_whose_first_rate_adds_up_by_chance():
    rows = "a,5,10.8,7\nb,19,13.6,\nN,24,24.4,7\nc,15,60.8,3.8\nd,29,21.6,4.6\ne,27,60.4,8.3\n"
    with pytest.warns(BayesregWarning, match="Lines 4, 8 "):
        assert read(f"g,x,y,rate\n{rows}S,71,142.8,5.6\n")["g"].tolist() == list("abcde")


def test_total_of_counts_takes_no_other_row_with_it():
    rows = "".join(f"c{count},{count},{count}\n" for count in range(1, 101))
    with pytest.warns(BayesregWarning, match="Line 102 "):
        assert len(read(f"g,x,y\n{rows}Brasil,5050,5050\n")) == 100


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
