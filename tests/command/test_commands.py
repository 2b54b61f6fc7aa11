"""The commands, as a user or a pipeline calls them."""

import json
import os
import pty
import re
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from exact import READERS_SCORES, READERS_TRUTH
from sklearn import metrics

import rocwise as rw
from rocwise._command.main import app
from rocwise._results.display import Summary

approx = pytest.approx
EXAMPLES = Path(__file__).parents[2] / "examples"
READERS = "readers.csv --truth outcome --score risk"
MARKERS = "markers.csv --truth disease"
PAYMENTS = "payments.csv --truth fraud --weight weight --cluster customer"
ANIMALS = "animals.csv --truth animal --multiclass --score fox --score cat --score dog"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for example in EXAMPLES.glob("*.csv"):
        (tmp_path / example.name).write_bytes(example.read_bytes())
    write("readers.csv", outcome=READERS_TRUTH, risk=READERS_SCORES)


def write(name, **columns):
    pd.DataFrame(columns).to_csv(name, index=False)


def run(line, status=0, **options):
    result = CliRunner().invoke(app, shlex.split(line), catch_exceptions=False, **options)
    assert result.exit_code == status, result.output
    return result


def record(line, status=0, **options):
    return json.loads(run(f"{line} --json", status, **options).stdout, parse_constant=pytest.fail)


def refusal(line):
    result = run(line, 2)
    assert result.stdout == ""
    return result.stderr


def test_report():
    found = record(f"report {READERS} --threshold 0.55")
    (model,) = found["models"]
    assert (found["rows"], found["positive"], model["name"]) == (15, "1", "risk")
    interval = rw.binary(READERS_TRUTH, READERS_SCORES).auc().ci()
    assert model["auc"] == {"name": "AUC", "value": 97 / 108, **vars(interval)}
    assert model["average_precision"]["value"] == approx(0.935509, abs=1e-6)
    assert [model["at_threshold"][cell] for cell in ("tp", "fp", "fn", "tn")] == [7, 1, 2, 5]
    best = model["youden"]
    assert (best["threshold"], best["gap"], best["in_sample"]["fp"]) == (0.6, [0.55, 0.6], 0)
    assert best["out_of_sample"]["youden"] < best["in_sample"]["youden"]["value"]
    text = run(f"report {READERS}").stdout
    assert all(words in text for words in ("15 rows", "0.898", "risk >= 0.6", "out of sample"))
    assert len(text.splitlines()) <= 24


def test_standard_input_and_dropped_rows():
    text = Path("readers.csv").read_text() + "1,\n"
    found = record("report - --truth outcome --score risk --missing drop", input=text)
    assert (found["rows"], found["dropped"]) == (15, 1)
    assert "1 row with a missing value was dropped." in found["notes"]


def test_positive_and_direction():
    write("t.csv", y=["Fraud", "legit", "fraud", "legit"], a=[4, 1, 3, 2], b=[1, 4, 2, 3])
    line = "report t.csv --truth y --score a --score b"
    assert "--positive" in refusal(line)
    found = record(f"{line} --positive FRAUD --direction higher --direction lower")
    assert [model["auc"]["value"] for model in found["models"]] == [1, 1]
    assert "--direction lower" in run(f"{line} --positive fraud").stdout


@pytest.mark.parametrize("way", ["", "--out-of-core"])
@pytest.mark.parametrize(
    ("labels", "typed"),
    [
        (["FALSE", "TRUE"], ""),
        (["0.0", "1.0"], "--positive 1"),
        (["-1", "+1"], ""),
        (["01", "02"], "--positive 2"),
        (["Severe", "None"], "--positive none"),
    ],
)
def test_the_positive_label_is_spelled_as_in_the_file(labels, typed, way):
    write("t.csv", y=labels * 2, s=[1, 3, 2, 4])
    found = record(f"report t.csv --truth y --score s {typed} {way}")
    assert (found["positive"], found["models"][0]["auc"]["value"]) == (labels[1], 1)


def test_percent_signs_are_typed_as_in_the_file():
    write("t.csv", y=[0, 0, 1, 1], s=["10%", "57.3%", "57.4%", "90%"])
    line = "report t.csv --truth y --score s --threshold"
    found = record(f"{line} 57.4%")
    assert [found["models"][0]["at_threshold"][cell] for cell in ("tp", "fp")] == [2, 0]
    assert "s >= 57 flags no row" in run(f"{line} 57").stdout
    assert "sensitivity >= 0.9" in run(f"threshold {READERS} --at-least sensitivity=90%").stdout


@pytest.mark.parametrize(
    "line",
    [
        "report {} --truth two --score a --by g --cluster g --weight w",
        "report {} --truth three --multiclass --score guess --by g",
        "report {} --truth three --multiclass --score a --score b --score w --scores-are logits",
        "report {} --truth b --regression --score a --by g",
        "threshold {} --truth two --score a --cost fp=1 --cost fn=w",
    ],
)
def test_dropping_rows_is_deleting_them(line):
    rng = np.random.default_rng(0)
    rows = pd.DataFrame(rng.random((60, 3)), columns=["a", "b", "w"])
    for name, labels in {"two": "yn", "three": "xyz", "guess": "XYZ", "g": "pq"}.items():
        rows[name] = rng.choice(list(labels), 60)
    rows[8:].to_csv("clean.csv", index=False)
    used = [name for name in rows if name in line.replace("=", " ").split()]
    for row in range(8):
        rows.loc[row, used[row % len(used)]] = None
    rows.to_csv("gaps.csv", index=False)
    clean, gaps = (record(line.format(f"{name}.csv --missing drop")) for name in ("clean", "gaps"))
    assert (gaps["dropped"], gaps["notes"][0]) == (8, "8 rows with a missing value were dropped.")
    assert gaps | {"dropped": 0, "notes": gaps["notes"][1:]} == clean


def test_groups_are_in_order_and_never_merged():
    write("t.csv", y=[0, 1] * 3, s=range(6), month=[10, 10, 2, 2, 1, 1], gene=["Aa", "aa"] * 3)
    line = "report t.csv --truth y --score s --by"
    assert [row["group"] for row in record(f"{line} month")["models"][0]["groups"]] == [
        "1",
        "2",
        "10",
    ]
    assert "'Aa' and 'aa' differ only in letter case" in run(f"{line} gene").stdout


def test_a_large_report_agrees_with_the_library():
    rng = np.random.default_rng(0)
    truth = rng.integers(2, size=70_000)
    scores = rng.normal(truth).round(4)
    write("t.csv", y=truth, s=scores)
    (model,), ev = record("report t.csv --truth y --score s")["models"], rw.binary(truth, scores)
    assert (model["auc"]["low"], model["average_precision"]["low"]) == approx(
        (ev.auc().ci().low, ev.average_precision().ci().low)
    )
    assert model["youden"]["out_of_sample"]["goal_value"] == ev.best().validate().value


def test_infinite_and_huge_scores_stay_exact_in_strict_json():
    write("t.csv", y=[1, 0, 1, 0], a=["inf", 1, "inf", "-inf"], b=[2**60 + 1, 2**60, 2**60 + 1, 0])
    found = record(f"report t.csv --truth y --score a --score b --threshold {2**60 + 1}")
    assert [model["youden"]["threshold"] for model in found["models"]] == ["inf", 2**60 + 1]
    assert [model["at_threshold"]["fp"] for model in found["models"]] == [0, 0]


def test_two_rows_are_enough():
    write("t.csv", y=[0, 1], s=[1, 1 + 2**-52])
    assert "s >= 1.0000000000000002" in run("report t.csv --truth y --score s").stdout


def test_groups_weights_and_clusters():
    data = pd.read_csv("payments.csv")
    line = f"report {PAYMENTS} --score champion --by month --threshold 0.01 --table t.csv"
    (model,) = record(line)["models"]
    ev = rw.binary(data.fraud, data.champion, sample_weight=data.weight, cluster=data.customer)
    assert model["auc"]["low"] == approx(ev.auc().ci().low)
    for row, (month, part) in zip(model["groups"], data.groupby("month"), strict=True):
        auc = metrics.roc_auc_score(part.fraud, part.champion, sample_weight=part.weight)
        flagged = part.weight[part.champion >= 0.01].sum()
        assert (row["group"], row["auc"], row["flagged"]) == (month, approx(auc), flagged)
    assert pd.read_csv("t.csv").auc.tolist() == approx([row["auc"] for row in model["groups"]])


def test_a_group_of_one_class_stops_nothing():
    write("t.csv", y=[0, 1, 0, 1, 0], s=range(5), t=[1, 1, 2, 2, 0], g=list("aaaab"))
    found = record("report t.csv --truth y --score s --score t --by g --table groups.md")
    assert [model["groups"][1]["auc"] for model in found["models"]] == [None, None]
    assert "no positive rows" in Path("groups.md").read_text()


def test_multiclass():
    data = pd.read_csv("animals.csv")
    wanted = np.mean([metrics.roc_auc_score(data.animal == c, data[c]) for c in data.columns[1:]])
    assert record(f"report {ANIMALS}")["models"][0]["auc"]["value"] == approx(wanted)
    write("t.csv", y=list("abcc"), p=list("ABCA"), g=[1, 1, 2, 2])
    found = record("report t.csv --truth y --score p --multiclass --by g")
    assert (found["classes"], found["models"][0]["accuracy"]["value"]) == (list("abc"), 0.75)
    write("t.csv", y=list("abc"), a=[5, 1, 1], b=[1, 5, 1], c=[1, 1, 5])
    line = "report t.csv --truth y --multiclass --score a --score b --score c"
    assert "--scores-are logits" in refusal(line)
    assert record(f"{line} --scores-are logits")["models"][0]["auc"]["value"] == 1


def test_regression():
    write("t.csv", y=[10, 20, 30, 40], p=[12, 25, 22, 41])
    found = record("report t.csv --truth y --score p --regression --table t.md")
    assert found["models"][0]["concordance"]["value"] == approx(5 / 6)


@pytest.mark.parametrize(
    "line",
    [
        f"{MARKERS} --score bnp --threshold 100",
        f"{MARKERS} --score bnp --score crp --by sex",
        f"{MARKERS} --score bnp --by sex",
        ANIMALS,
        "rents.csv --truth rent --score predicted --regression",
    ],
)
def test_written_files(line):
    run(f"report {line} --html r.html --plot p.svg --table t.md")
    assert "<svg" in Path("r.html").read_text(encoding="utf-8")
    assert "<svg" in Path("p.svg").read_text(encoding="utf-8")
    assert Path("t.md").read_text().startswith("| ")


def test_out_of_core_gives_the_same_answer():
    line = "report payments.csv --truth fraud --weight weight --score champion --threshold 0.01"
    (small,), (large,) = (record(f"{line} {way}")["models"] for way in ("", "--out-of-core"))
    assert large["auc"] == approx(small["auc"], abs=1e-12)
    assert large["youden"]["threshold"] == small["youden"]["threshold"]
    assert large["at_threshold"]["fp"] == small["at_threshold"]["fp"]


def test_threshold_then_apply():
    line = f"threshold {MARKERS} --score troponin --goal specificity --at-least sensitivity=0.9"
    found = record(f"{line} --confidence 0.95 --save cut.json --plot p.png --table t.csv")
    assert found["in_sample"]["sensitivity"]["value"] > 0.9
    assert "out of sample" in run(line).stdout
    run("apply cut.json markers.csv --output flagged.csv")
    before, after = (pd.read_csv(name, dtype=str) for name in ("markers.csv", "flagged.csv"))
    assert after.drop(columns="flagged").equals(before)
    assert run("apply cut.json markers.csv --output -").stdout == Path("flagged.csv").read_text()
    assert (after.flagged == "1").sum() == found["in_sample"]["tp"] + found["in_sample"]["fp"]


def test_threshold_by_cost_of_each_row():
    data = pd.read_csv("payments.csv")
    found = record(f"threshold {PAYMENTS} --score champion --cost fp=5 --cost fn=amount")
    costs = [
        (
            data.weight
            * np.where(data.champion >= cut, 5 - 5 * data.fraud, data.amount * data.fraud)
        ).sum()
        for cut in data.champion[data.fraud == 1]
    ]
    assert found["in_sample"]["goal_value"] == approx(min(costs))


@pytest.mark.parametrize(
    ("scores", "verdict", "status"),
    [
        ("--score troponin --score crp", "pass", 0),
        ("--score crp --score troponin", "fail", 1),
        ("--score bnp --score troponin --margin 0.1", "inconclusive", 1),
        ("--score bnp --score troponin --margin 0.2", "pass", 0),
    ],
)
def test_gate(scores, verdict, status):
    assert record(f"compare {MARKERS} {scores} --gate", status)["verdict"] == verdict
    assert f"Gate: {verdict}" in run(f"compare {MARKERS} {scores} --gate", status).stdout
    assert "verdict" not in record(f"compare {MARKERS} {scores}")


def test_gate_on_a_variance_of_zero():
    write("t.csv", y=[0, 0, 0, 1, 1, 1], a=range(6), b=[2, 0, 1, 5, 3, 4], c=range(10, 16))
    line = "compare t.csv --truth y --gate --margin 0.01 --score a --score"
    assert record(f"{line} b", 1)["verdict"] == "inconclusive"
    assert record(f"{line} c", 1)["verdict"] == "inconclusive"  # Six rows that rank alike.


def test_compare_several():
    found = record(f"compare {MARKERS} --score bnp --score crp --score troponin --table t.csv")
    assert (len(found["comparisons"]), found["joint"]["df"]) == (3, 2)


def test_sample_size():
    wanted = rw.sample_size(0.8, versus=0.75, correlation=0.5, prevalence=0.2).n_rows
    line = "sample-size --auc 0.8 --versus 0.75 --correlation 0.5 --prevalence 0.2"
    assert record(line)["n_rows"] == wanted


def test_the_suggested_command_works():
    suggestion = refusal("report markers.csv").splitlines()[-1].strip()
    assert suggestion.startswith("rocwise report markers.csv --truth disease --score")
    run(suggestion.removeprefix("rocwise "))


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("report nothing.csv --truth y --score s", "nothing.csv"),
        (f"report {MARKERS} --score tropnin", "troponin"),
        (f"report {MARKERS} --score disease", "twice"),
        ("report animals.csv --truth animal --score cat", "more than two classes"),
        ("report rents.csv --truth rent --score predicted", "--regression"),
        ("report odd.csv --truth typo --score s", "line 4: column 'typo' has a third label, 'yse'"),
        ("report odd.csv --truth y --score s --weight w", "line 3: column 'w' has the negative"),
        ("report odd.csv --truth one --score s", "Column 'one' has only one class"),
        (f"report {READERS} --positive ill", "Neither is 'ill'"),
        (f"report {READERS} --threshold 0,5", "decimal point"),
        (f"report {READERS} --level 95", "between 0 and 1"),
        (f"report {READERS} --direction up", "'higher', 'lower'"),
        (f"report {READERS} --table readers.csv", "it is an input"),
        (f"report {READERS} --html no/folder.html", "folder does not exist"),
        (f"report {READERS} --plot p.bmp", ".png"),
        (f"report {READERS} --regression --threshold 1", "does not go with"),
        (f"threshold {READERS} --save readers.csv", "it is an input"),
        (f"threshold {READERS} --at-least sensitivity", "sensitivity=0.9"),
        (f"threshold {READERS} --at-least sensitivity=0.9 --confidence 0.95", "29"),
        (f"threshold {READERS} --goal cost", "--cost fp=1"),
        (f"threshold {READERS} --cost miss=3", "'fn'"),
        (f"compare {READERS}", "--score twice"),
        (f"compare {MARKERS} --score bnp --score crp --margin -1", "0 or more"),
        (f"compare {MARKERS} --score bnp --score crp --statistic f1", "--threshold"),
        ("apply readers.csv readers.csv --score risk", "readers.csv"),
        ("sample-size --auc 0.8 --n-positive 1", "--n-positive"),
        ("sample-size --auc 0.8 --versus 0.7", "--correlation is needed"),
        ("sample-size --auc 0.8 --ratio 2 --prevalence 0.1", "--ratio and --prevalence"),
        (f"report {READERS} ./readers.csv", "named twice"),
        (f"report {READERS} --html markers.csv", ".html"),
        (f"report {READERS} --out-of-core --strata outcome", "--strata needs the rows in memory"),
        (f"report {READERS} --frequency risk --cluster risk", "use --weight for"),
        ("report animals.csv --truth animal --multiclass --score cat --score dog", "--score has"),
        ("report animals.csv --truth animal --multiclass --score cat", "in place of --multiclass"),
        (f"threshold {READERS} --confidence 0.9", "as in --at-least sensitivity=0.9,"),
        (f"threshold {READERS} --goal flagged", "--goal sensitivity --at-most flagged=500."),
        (f"threshold {READERS} --cost fp=0", "--cost fp=1 --cost fn=20"),
        (f"compare {MARKERS} --score bnp --score crp --statistic foo", "rate with --threshold."),
        (f"compare {MARKERS} --score bnp --score crp --statistic brier", "measure of ranking"),
        (f"compare {MARKERS} --score bnp --score crp --gate --margin 5", "give 0.05"),
        (f"compare {MARKERS} --score bnp --score crp --threshold 5", "does not depend on a cut"),
    ],
)
def test_bad_input_exits_with_2_and_changes_nothing(line, message):
    typo = ["no", "yes", "yse", "no", "yes"]
    write("odd.csv", y=[0, 1, 0, 1, 0], s=range(5), w=[1, -1, 1, 1, 1], one=1, typo=typo)
    before = {path: path.read_bytes() for path in Path().iterdir()}
    error = refusal(line)
    assert message in error
    assert not re.search(r"rocwise\.|y_(true|score)|sample_weight|at_least|ev\.|classes=", error)
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


@pytest.mark.parametrize("name", ["</script><b>", "$x^$", "_a", "[red]"])
def test_names_appear_as_typed(name):
    write("t.csv", y=[name, "b"] * 2, **{name: [4, 1, 3, 2]})
    text = run(shlex.join(["report", "t.csv", "--truth", "y", "--score", name, "--positive", name]))
    assert f"{name} >= 3" in text.stdout
    assert f"truly {name}" in text.stdout


def on_a_terminal(line, **environment):
    screen, terminal = pty.openpty()
    command = [sys.executable, "-m", "rocwise", *shlex.split(line)]
    environment = os.environ | {"TERM": "xterm", "NO_COLOR": ""} | environment
    subprocess.run(command, stdout=terminal, env=environment, check=True)
    os.close(terminal)
    with open(screen, "rb", buffering=0) as stream:
        return stream.read(65536).decode()


def test_styles_only_on_a_terminal_and_never_from_the_data():
    write("t.csv", y=["\x1b[2Jé", "b"] * 2, s=[4, 1, 3, 2])
    line = "report t.csv --truth y --score s --positive b"
    styled = on_a_terminal(line)
    assert "\x1b[1m" in styled
    assert "\x1b[2J" not in styled
    assert "\x1b" not in on_a_terminal(line, NO_COLOR="1", PYTHONIOENCODING="ascii")
    assert "\x1b" not in run(line).stdout


def test_a_narrow_terminal_cuts_no_line():
    line = f"report {MARKERS} --score bnp --by sex"
    narrow = on_a_terminal(line, COLUMNS="60", NO_COLOR="1")
    assert max(map(len, narrow.splitlines())) <= 60
    assert set(narrow.split()) == set(run(line).stdout.split())


def test_wide_letters_keep_columns_aligned():
    grid = [["陽性", "1"], ["abc", "2"]]
    assert Summary("", grid).text() == "  陽性  1\n  abc   2"


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "rocwise", "report", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "--truth" in done.stdout
    assert not any(f" {name}\n" in done.stderr for name in ("numpy", "numba", "polars"))
