"""Files as studies and libraries write them. Each remedy is taken from its message, and run."""

import inspect
import json
import re
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from click.testing import CliRunner
from sklearn.metrics import roc_auc_score

import rocwise
from rocwise._command import main
from rocwise._command.options import Reading
from rocwise._files.options import Options

TRUTH, RISK = [1, 0, 1, 0, 1, 0, 1, 0], [0.9, 0.2, 0.7, 0.6, 0.4, 0.1, 0.8, 0.3]
AUC = 15 / 16
WORDS = ["ill" if label else "well" for label in TRUTH]
OTHER = [round(1 - risk, 1) for risk in RISK]
PAIRS = [[other, risk] for other, risk in zip(OTHER, RISK, strict=True)]
CONFIDENCE = list(map(max, RISK, OTHER))
PREDICTED = [int(risk > 0.5) for risk in RISK]
GROUPS = [3, 1, 3, 2, 3, 1, 3, 2]
NAMED = "--truth y --score p"
# An option in a sentence, with its value if that is quoted, or is not a word of the sentence.
OPTION = re.compile(
    r"(--[a-z-]+)(?: ('[^']*'|(?!and |to |or |in |if |--)[^\s]+?(?=[.,;]?(?:\s|$))))?"
)


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(name="t.csv", *, header=True, **columns):
    frame = pd.DataFrame(columns)
    if name.endswith(".jsonl"):
        frame.to_json(name, orient="records", lines=True)
    else:
        frame.to_csv(name, index=False, header=header)


def run(line, status=0):
    result = CliRunner().invoke(main.app, shlex.split(line), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output if status else result.stdout


def report(line):
    return json.loads(run(f"report {line} --json"))


def auc(line):
    (model,) = report(line)["models"]
    return model["auc" if "auc" in model else "macro_auc"]["value"]


def advice(message, *options):
    """These options as the message first spells them out."""
    found = OPTION.findall(message)[::-1]
    given = dict(found) | {option: value for option, value in found if value}
    return " ".join(f"{option} {given[option]}".strip() for option in options)


def followed(line, *options):
    """The command with what its error advises."""
    return f"{line} {advice(run(f'report {line}', 2), *options)}"


def suggested(line):
    *_, command = run(f"report {line}", 2).splitlines()
    assert command.startswith("  rocwise report ")
    return command.removeprefix("  rocwise report ")


def flags(line):
    return [row.rpartition(",")[2] for row in run(f"apply cut.json {line}").splitlines()[1:]]


@pytest.mark.parametrize(
    ("name", "columns"),
    [
        ("t.csv", {"target": TRUTH, "prediction_label": PREDICTED, "prediction_score": CONFIDENCE}),
        ("t.csv", {"truth": [f"Class{2 - y}" for y in TRUTH], "Class1": RISK, "Class2": OTHER}),
        ("t.csv", {"outcome": TRUTH, "marker": ["<0.2" if p < 0.2 else p for p in RISK]}),
        ("t.jsonl", {"gold": [{"bad": y} for y in TRUTH], "judge": [{"score": p} for p in RISK]}),
        (
            "t.jsonl",
            {"label": TRUTH, "rawPrediction": [[-p, p] for p in RISK], "probability": PAIRS},
        ),
    ],
)
def test_suggested_commands(name, columns):
    write(name, **columns)
    assert auc(suggested(name)) == AUC


def test_no_header_and_a_gap():
    write(header=False, y=[*TRUTH, 0], p=[*RISK, None])
    line = followed("t.csv --truth 1 --score 2", "--no-header")
    assert auc(followed(line, "--missing")) == AUC


def test_labels_1_and_2_prompt_both():
    write(y=[2 - y for y in TRUTH], marker_2=RISK, p_1=RISK)
    assert "--positive 1 or --positive 2" in run("report t.csv --truth y --score marker_2", 2)
    assert auc(followed("t.csv --truth y --score p_1", "--positive")) == AUC


def test_encodings():
    Path("t.csv").write_text(
        "y,p,é\n" + "".join(f"{y},{p},ŕ\n" for y, p in zip(TRUTH, RISK, strict=True)), "utf-8"
    )
    Path("t.csv").write_bytes(Path("t.csv").read_bytes().replace("ŕ".encode(), "Á".encode()))
    message = run(f"report t.csv {NAMED} --encoding cp1252", 2)
    assert "Leave out --encoding" in message
    assert auc(f"t.csv {NAMED}") == AUC


@pytest.mark.parametrize("way", ["", "--out-of-core"])
def test_one_class_against_others(way):
    write(y=GROUPS, p=RISK)
    line = f"t.csv {NAMED} {way}"
    assert auc(followed(line, "--positive", "--negative").replace("LABEL", "3")) == AUC
    assert auc(followed(f"{line} --positive 3 --negative 1", "--negative")) == AUC
    found = report(followed(f"{line} --positive 3 --negative 1", "--ignore"))
    assert (found["rows"], found["models"][0]["auc"]["value"]) == (6, 1)
    assert "2 rows labelled '2' were ignored." in found["notes"]
    assert auc(f"{line} --negative 3") == 1 - AUC
    assert "None is --negative 4" in run(f"report {line} --negative 4", 2)


def test_binary_and_multiclass_do_not_point_at_each_other():
    write(y=GROUPS, p=RISK)
    remedy = advice(run(f"report t.csv {NAMED} --multiclass", 2), "--positive", "--negative")
    assert auc(f"t.csv {NAMED} {remedy.replace('LABEL', '3')}") == AUC


def test_ignored_rows_need_no_score_and_a_gap_is_no_class():
    write(y=[*WORDS, "Not sure", "NA"], p=[*RISK, "failed", 0.99])
    line = f"t.csv {NAMED} --negative well --ignore 'not sure'"
    found = report(followed(line, "--missing"))
    assert (found["positive"], found["rows"], found["models"][0]["auc"]["value"]) == ("ill", 8, AUC)


@pytest.mark.parametrize("way", ["", "--out-of-core"])
def test_grades_are_ranked_cut_and_applied(way):
    write(y=[0, 0, 0, 1, 1, 1], p=["Low", "low ", "Medium", "Medium", "High", "High"])
    line = followed(f"t.csv {NAMED} {way}", "--levels")
    assert auc(line) == 17 / 18
    assert report(f"{line} --threshold medium")["models"][0]["at_threshold"]["tp"] == 3
    assert "p >= High" in run(f"threshold {line} --save cut.json")
    write("new.csv", p=["HIGH", "Medium"])
    assert flags("new.csv") == flags("new.csv --levels High,Medium") == ["1", "0"]
    assert "line 4: column 'p' holds 'Medium'" in run(f"report t.csv {NAMED} --levels Low,High", 2)


def test_a_grade_and_a_test_result_beside_a_number():
    grades, results = ["0", "1+"] * 4, ["Positive" if y else "negative" for y in TRUTH]
    write(y=TRUTH, p=RISK, stain=grades, test=results)
    found = report(f"t.csv {NAMED} --score stain --score test --levels 0,1+,2+")
    assert [model["auc"]["value"] for model in found["models"]] == [AUC, 0, 1]


@pytest.mark.parametrize("way", ["", "--out-of-core"])
@pytest.mark.parametrize("codes", [[999] * 3, [-99.0, 9999], [998, 999, 999], [-1] * 3])
def test_a_heap_at_a_code(codes, way):
    write(y=TRUTH + [0] * len(codes), p=RISK + codes)
    (note,) = (note for note in report(f"t.csv {NAMED} {way}")["notes"] if "a code" in note)
    remedy = " ".join(map(" ".join, OPTION.findall(note)))
    found = report(f"t.csv {NAMED} {way} {remedy}")
    assert (found["dropped"], found["models"][0]["auc"]["value"]) == (len(codes), AUC)


@pytest.mark.parametrize("scores", [range(92, 100), [-1, 0, 1, 2] * 2, [*range(0, 980, 140), 999]])
def test_values_like_codes_get_no_note(scores):
    write(y=TRUTH * 3, p=list(scores) * 3)
    assert "a code" not in run(f"report t.csv {NAMED}")


def test_codes_spare_other_columns_and_excuse_no_other_gap():
    write(y=[*TRUTH, 9, 0], p=[*RISK, 9, "999,0"], w=[999] * 10)
    line = f"t.csv {NAMED} --weight w --missing-code y=9 --missing-code"
    assert "--missing-code w=999" in run(f"report {line} 999", 2)
    line += " p=999"
    assert auc(line) == AUC
    run(f"threshold {line} --save cut.json")
    write("new.csv", p=[999, 0.95])
    assert flags("new.csv --missing-code 999") == ["", "1"]
    write(y=[*TRUTH, 0], p=[*RISK, None], w=[1] * 9)
    assert "line 10: column 'p' has a missing value" in run(f"report {line}", 2)


def test_a_code_in_a_regression():
    write(y=[*RISK, 0.5, -99], p=[*RISK, -99, 0.5])
    notes = " ".join(report(f"t.csv {NAMED} --regression")["notes"])
    assert report(f"t.csv {NAMED} --regression {advice(notes, '--missing-code')}")["rows"] == 8


def test_numbers_and_results_do_not_mix():
    write("a.csv", y=TRUTH, p=RISK)
    write("b.csv", y=[1, 0], p=["positive", "negative"])
    assert "both numbers and the words" in run(f"report a.csv b.csv {NAMED}", 2)


def test_limits_of_detection():
    write(
        y=[0, 0, 1, 0, 1, 0, 1, 1], p=["<0,05", "< 0,01", "≤0,02", "0,05", "0,1", "3", "10", ">10"]
    )
    found = report(f"t.csv {NAMED} --html r.html")
    assert found["models"][0]["auc"]["value"] == 12 / 16
    (note,) = (note for note in found["notes"] if "3 under and 1 over" in note)
    assert note.partition(", ")[2] in Path("r.html").read_text("utf-8")
    assert "cannot tell whether p >= 20" in run(f"report t.csv {NAMED} --threshold 20", 2)
    assert "cannot tell" in run(f"zones t.csv {NAMED} --threshold 0.03 --threshold 5", 2)
    assert "Leave out --out-of-core" in run(f"report t.csv {NAMED} --out-of-core", 2)
    assert "p >= 10" in run(f"threshold t.csv {NAMED} --save cut.json")
    write("new.csv", p=["<10", "1", ">10", ">=10", "<0.5"])
    assert flags("new.csv") == ["0", "0", "1", "1", "0"]
    for cell in (">5", "<20", "<=10"):
        write("new.csv", p=["1", cell])
        assert "line 3: column 'p' gives only" in run("apply cut.json new.csv", 2)


@pytest.mark.parametrize(
    "cells", [("<0.15", 0.1), ("<=0.1", 0.1), (">0.85", 0.9), (">0.1", "<0.2")]
)
def test_limits_that_leave_the_order_in_doubt(cells):
    write(y=[*TRUTH, 0, 1], p=[*RISK, *cells])
    message = run(f"report t.csv {NAMED}", 2)
    assert "either could be the higher" in message
    assert not re.search("drop|empty|delete", message)


def test_the_remedy_for_limits_in_doubt():
    write(y=[*TRUTH, 0], p=[*RISK, "<0.25"])
    written = run(f"report t.csv {NAMED}", 2).split()[-1].rstrip(".")
    write(y=[*TRUTH, 0], p=[written if p < 0.25 else p for p in [*RISK, 0]])
    assert auc(f"t.csv {NAMED}") == 19 / 20


@pytest.mark.parametrize("way", ["", "--out-of-core"])
def test_confidence_as_weka_writes_it(way):
    names = {1: "1:ill", 0: "2:well"}
    write(y=[*map(names.get, TRUTH)], guess=[*map(names.get, PREDICTED)], p=CONFIDENCE)
    line = followed(f"t.csv {NAMED} --predicted guess {way}", "--positive")
    assert auc(line) == AUC
    assert report(f"{line} --threshold 0.1")["models"][0]["at_threshold"]["fp"] == 4
    run(f"threshold {line} --save cut.json")
    expected = [str(int(risk >= 0.7)) for risk in RISK]
    assert flags("t.csv") == flags("t.csv --score p") == expected


def test_what_is_no_confidence_is_refused():
    write(y=TRUTH, guess=PREDICTED, word=WORDS, p=RISK, c=CONFIDENCE)
    assert "leave out --predicted" in run(f"report t.csv {NAMED} --predicted guess", 2)
    assert "two classes" in run("report t.csv --truth y --score c --predicted word", 2)


def test_lists():
    write("t.jsonl", y=WORDS, p=PAIRS)
    line = followed(f"t.jsonl {NAMED}", "--positive")
    message = run(f"report {line}", 2)
    assert [auc(f"{line} {' '.join(each)}") for each in OPTION.findall(message)] == [1 - AUC, AUC]
    write("t.jsonl", y=TRUTH, p=[[3 * other, 3 * risk] for other, risk in PAIRS])
    assert auc(followed(f"t.jsonl {NAMED} --out-of-core", "--scores-are")) == AUC
    write("t.jsonl", y=TRUTH, p=PAIRS)
    run(f"threshold t.jsonl {NAMED} --positive 0 --save cut.json")
    copied = map(json.loads, run("apply cut.json t.jsonl").splitlines())
    assert [record["flagged"] for record in copied] == [int(other >= 0.7) for other in OTHER]


def test_lists_of_several_classes():
    logits = np.random.default_rng(0).normal(size=(8, 3)).round(2)
    shares = np.exp(logits) / np.exp(logits).sum(axis=1, keepdims=True)
    write("t.jsonl", y=GROUPS, p=logits.tolist())
    line = followed(followed(f"t.jsonl {NAMED}", "--multiclass"), "--scores-are")
    assert auc(line) == pytest.approx(roc_auc_score(GROUPS, shares, multi_class="ovr"))
    reversed_order = roc_auc_score(GROUPS, shares[:, ::-1], multi_class="ovr")
    assert auc(f"{line} --levels 3,2,1") == pytest.approx(reversed_order)


def test_joining_by_id():
    ids = [f"r{row}" for row in range(8)]
    write("truth.csv", id=ids[::-1], target=TRUTH[::-1])
    write(id=ids, target=RISK)
    line = "t.csv --join truth.csv --truth target --score target"
    assert "Both have 'id'" in run(f"report {line}", 2)
    assert auc(f"{line} --on id") == AUC
    assert "is an input" in run(f"report {line} --on id --table truth.csv", 2)
    assert "--join needs the rows in memory" in run(f"report {line} --on id --out-of-core", 2)

    write(id=[*ids, "x", "y"], risk=[*RISK, 0, 0])
    write("truth.csv", id=["z", *ids], target=[1, *TRUTH])
    line = "t.csv --join truth.csv --on id --truth target --score risk"
    message = run(f"report {line} --missing drop", 2)
    assert "2 ids are only in t.csv ('x', 'y'), and 1 id is only in truth.csv ('z')" in message
    assert auc(followed(line, "--unmatched")) == AUC
    write("truth.csv", id=[*ids, *ids[:2]], target=[*TRUTH, 1, 0])
    assert "truth.csv: 2 ids are repeated" in run(f"report {line}", 2)


def test_a_column_of_another_file():
    write(id=range(8), p=RISK)
    write("truth.csv", id=range(8), y=TRUTH)
    assert auc(followed(f"t.csv {NAMED}", "--join", "--on").replace("FILE", "truth.csv")) == AUC


def test_a_joined_file_keeps_its_own_lines_and_marks():
    Path("p.csv").write_text(
        "a;b;p\n"
        + "".join(f"{i // 2};{i % 2};{p}\n".replace(".", ",") for i, p in [*enumerate(RISK)][::-1])
    )
    write(key=[0.0, 0, 1, 1, 2, 2, 3, 3], b=[0, 1] * 4, y=TRUTH)
    joined = "t.csv --join p.csv --on key=a --on b"
    assert auc(f"{joined} {NAMED}") == AUC
    run(f"threshold {joined} {NAMED} --save cut.json")
    assert flags(joined) == [str(int(risk >= 0.7)) for risk in RISK]
    Path("p.csv").write_text(Path("p.csv").read_text().replace("0,9", ""))
    assert "p.csv, line 9: column 'p' has a missing value" in run(f"report {joined} {NAMED}", 2)


def test_a_name_that_both_files_use_for_different_values():
    write(id=range(8), y=PREDICTED, p=RISK)
    write("truth.csv", id=range(8), y=TRUTH)
    message = run(f"report t.csv --join truth.csv --on id {NAMED}", 2)
    name = re.findall(r"'(\S+:y)'", message)[-1]
    assert auc(f"t.csv --join truth.csv --on id --truth {name} --score p") == AUC


@pytest.mark.parametrize("way", ["", "--out-of-core"])
def test_a_file_for_each_class(way):
    write("genuine.txt", header=False, p=RISK[::2])
    write("impostor.txt", header=False, p=RISK[1::2])
    line = followed(
        followed(f"genuine.txt impostor.txt {way}", "--no-header"), "--truth", "--score"
    )
    assert "--positive genuine or --positive impostor" in run(f"report {line}", 2)
    assert auc(followed(line, "--positive")) == AUC


def test_value_labels_and_their_codes_both_name_a_class():
    for codes, typed in (
        ({1: "ill", 0: "well"}, ["", "--positive 1"]),
        ({1: "yes", 2: "no"}, [""]),
    ):
        frame = pd.DataFrame({"y": [[*codes][1 - y] for y in TRUTH], "p": RISK})
        pyreadstat.write_sav(frame, "t.sav", variable_value_labels={"y": codes})
        for option in (*typed, f"--positive {codes[1]}"):
            found = report(f"t.sav {NAMED} {option}")
            assert (found["positive"], found["models"][0]["auc"]["value"]) == (codes[1], AUC)
    run(f"threshold t.sav {NAMED} --save cut.json")
    assert flags("t.sav") == [str(int(risk >= 0.7)) for risk in RISK]


def test_value_labels_of_a_censored_outcome():
    frame = pd.DataFrame({"y": TRUTH, "p": RISK, "days": range(1, 9)})
    pyreadstat.write_sav(frame, "t.sav", variable_value_labels={"y": {0: "alive", 1: "dead"}})
    frame.to_csv("t.csv")
    line = f"{NAMED} --time days --at-time 6"
    assert auc(f"t.sav {line}") == auc(f"t.csv {line}")


def test_repeated_cross_validation():
    generator = np.random.default_rng(0)
    truth = np.arange(30) % 2
    risk = np.tile(truth + generator.normal(size=30), 5) + generator.normal(0, 0.01, 150)
    write(obs=np.tile(truth, 5), prob=risk, rowIndex=np.tile(np.arange(30), 5))
    plain = report("t.csv --truth obs --score prob")
    (note,) = (note for note in plain["notes"] if "rowIndex" in note)
    clustered = report(f"t.csv --truth obs --score prob {advice(note, '--cluster')}")
    assert clustered == report(suggested("t.csv"))
    narrow, wide = (each["models"][0]["auc"] for each in (plain, clustered))
    assert wide["high"] - wide["low"] > 1.8 * (narrow["high"] - narrow["low"])


@pytest.mark.parametrize("predicted", ["prediction_label", "Label"])
def test_confidence_that_is_named_as_a_score_gets_a_note(predicted):
    write(y=TRUTH, p=CONFIDENCE, **{predicted: PREDICTED})
    (note,) = (note for note in report(f"t.csv {NAMED}")["notes"] if "confidence in" in note)
    assert auc(f"t.csv {NAMED} {advice(note, '--predicted')}") == AUC
    assert auc(suggested("t.csv --truth y")) == AUC


def test_submission_whose_scores_are_named_as_the_truth():
    write(id=range(8), target=RISK)
    write("key.csv", id=range(7, -1, -1), target=TRUTH[::-1])
    line = "t.csv --join key.csv --on id"
    assert auc(f"{line} {run(f'report {line}', 2).rpartition(' add ')[2]}") == AUC


@pytest.mark.parametrize("words", [("High", "Low", "Medium"), ("positive", "negative")])
def test_value_labels_against_the_order_of_their_codes(words):
    grades = [words[at % len(words)] for at in (0, 1, 0, 2, 2, 1, 0, 1)]
    frame = pd.DataFrame({"y": TRUTH, "p": [words.index(grade) for grade in grades]})
    pyreadstat.write_dta(frame, "t.dta", variable_value_labels={"p": dict(enumerate(words))})
    ranks = [{"High": 2, "Medium": 1, "positive": 1}.get(grade, 0) for grade in grades]
    assert auc(followed(f"t.dta {NAMED}", "--levels")) == roc_auc_score(TRUTH, ranks)
    assert auc(f"t.dta {NAMED} --levels 0,1,2") == roc_auc_score(TRUTH, frame["p"])


def test_missing_code_beyond_a_limit():
    write(y=[*TRUTH, 1], p=[*("<0.2" if risk < 0.2 else risk for risk in RISK), -99])
    assert auc(followed(f"t.csv {NAMED}", "--missing-code")) == AUC


def test_join_of_files_with_and_without_a_header():
    write(header=False, id=range(8), p=RISK)
    write("key.csv", id=range(7, -1, -1), y=TRUTH[::-1])
    assert auc("t.csv --join key.csv --no-header --on 1=id --truth y --score 2") == AUC
    assert auc("key.csv --join t.csv --no-header --on id=1 --truth y --score 2") == AUC


def test_every_interface_takes_the_same_options():
    every = set(Options.__dataclass_fields__) - {"truth", "pooling", "is_copying"}
    assert set(inspect.signature(rocwise.read).parameters) - {"source", "columns"} == every
    assert {*Reading().options, "missing", "positive"} == every
