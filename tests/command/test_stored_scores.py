"""The command gives one answer however a file stores its scores, or refuses."""

import json
import shlex
from itertools import product

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from rocwise._command.main import app

TENTHS = np.arange(1, 10).repeat(4)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(line, status=0):
    result = CliRunner().invoke(app, shlex.split(line), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return " ".join((result.stderr if status else result.stdout).split())


def flags_of(file):
    run(f"apply cut.json {file} --output out.csv")
    return pd.read_csv("out.csv")["flagged"].tolist()


@pytest.mark.parametrize(("direction", "tenth"), [("higher", 7), ("lower", 3)])
def test_parquet_and_csv_agree(direction, tenth):
    truth = tenth <= TENTHS if direction == "higher" else tenth >= TENTHS
    frame = pd.DataFrame({"y": truth, "p": np.float32(TENTHS / 10), "site": np.arange(36) % 2})
    frame.to_parquet("a.parquet")
    frame.to_csv("a.csv", index=False)
    options = f"--truth y --score p --direction {direction}"
    for file in ("a.parquet", "a.csv"):
        found = run(f"report {file} {options} --threshold 0.{tenth} --by site --json")
        (model,) = json.loads(found)["models"]
        assert model["at_threshold"]["tp"] == truth.sum()
        assert model["youden"]["rule"].endswith(f"= 0.{tenth}")
        assert sum(group["flagged"] for group in model["groups"]) == truth.sum()
        run(f"threshold {file} {options} --save cut.json")
        assert flags_of("a.parquet") == flags_of("a.csv") == truth.tolist()


@pytest.mark.parametrize("top", [90, 0.9])
def test_percentages_meet_fractions_but_not_bare_percentages(top):
    points, truth = (np.arange(1, 7) * top / 6).round(3), [0, 0, 0, 1, 1, 1]
    columns = {"signed": [f"{p}%" for p in points], "bare": points, "fraction": points / 100}
    for name, column in columns.items():
        frame = pd.DataFrame({"y": truth, "p": column})
        frame.to_csv(f"{name}.csv", index=False, float_format="%.6g")
    for chosen, applied in product(columns, columns):
        if "signed" in (chosen, applied):
            run(f"threshold {chosen}.csv --truth y --score p --save cut.json")
            if "bare" in (chosen, applied):
                assert "47 or 47%" in run(f"apply cut.json {applied}.csv", 2)
            else:
                assert flags_of(f"{applied}.csv") == truth
