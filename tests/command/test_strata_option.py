"""`--strata` reaches every command that takes `--cluster`."""

import json

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import rocwise as rw
from rocwise._command.main import app

random = np.random.default_rng(0)
SITE, Y = np.repeat([0, 1, 2], 80), random.random(240) < 0.4
ROWS = pd.DataFrame({"y": Y, "site": SITE, "psu": np.arange(240) % 8, "lone": [9, *SITE[1:]]})
ROWS["a"] = (random.normal(size=240) + 2 * Y * SITE - Y).round(2)
ROWS["b"] = (random.normal(size=240) + Y).round(2)
ROWS["kind"], ROWS["guess"] = (SITE + Y) % 3, (SITE + (ROWS.a > 0)) % 3


@pytest.fixture
def run(tmp_path):
    ROWS.to_csv(tmp_path / "rows.csv", index=False)

    def run(line, status=0):
        command, *options = line.split()
        result = CliRunner().invoke(app, [command, str(tmp_path / "rows.csv"), *options])
        assert result.exit_code == status, result.output
        return json.loads(result.stdout) if "--json" in options else result.output

    return run


def test_two_classes(run):
    models = rw.models(Y, ROWS[["a", "b"]], strata=SITE, cluster=ROWS.psu)
    data = "--truth y --score a --strata site --cluster psu --json"
    auc = run(f"report {data}")["models"][0]["auc"]
    assert auc == models["a"].auc().to_dict() != rw.binary(Y, ROWS.a).auc().to_dict()
    assert run(f"compare {data} --score b")["low"] == models.compare()["a", "b"].low
    honest = run(f"threshold {data}")["out_of_sample"]["intervals"]["sensitivity"]
    assert honest == models["a"].best().validate().sensitivity.ci().to_dict()


def test_classes_and_regression(run):
    (classes,) = run("report --truth kind --score guess --multiclass --strata site --json")[
        "models"
    ]
    mcc = rw.multiclass(ROWS.kind, ROWS.guess, strata=SITE).confusion.mcc
    assert classes["mcc"] == mcc.to_dict()
    (numbers,) = run("report --truth a --score b --regression --strata site --json")["models"]
    assert numbers["cpa"] == rw.regression(ROWS.a, ROWS.b, strata=SITE).cpa().to_dict()


def test_the_text_and_the_page_name_the_strata(run, tmp_path):
    page = tmp_path / "page.html"
    line = f"report --truth y --score a --strata site --by site --html {page}"
    assert "stratified by 'site'" in run(line)
    assert "allow for sampling within 3 strata" in page.read_text("utf-8")


def test_refusals(run):
    assert "'lone' has only one row in" in run("report --truth y --score a --strata lone", 2)
    for command in "report", "threshold":
        line = f"{command} --truth y --score a --strata site --out-of-core"
        assert "--strata needs the rows in memory" in run(line, 2)
