"""The command and the report render one analysis."""

import json
import subprocess
import sys
from pathlib import Path

from click.testing import CliRunner

import rocwise as rw
from rocwise._command.main import app

EXAMPLES = Path(__file__).parents[2] / "examples"
MARKERS = [str(EXAMPLES / "markers.csv"), "--truth", "disease", "--score", "troponin"]


def test_a_report_in_the_terminal_loads_no_drawing_or_templates():
    code = (
        "import sys; from rocwise._command.main import app; app(standalone_mode=False);"
        "print({'matplotlib', 'jinja2'} & set(sys.modules))"
    )
    words = [sys.executable, "-c", code, "report", *MARKERS, "--by", "sex"]
    assert subprocess.run(words, capture_output=True, text=True, check=True).stdout.endswith(
        "set()\n"
    )


def printed(*words):
    return json.loads(CliRunner().invoke(app, [*words, "--json"]).stdout)


def agree(record, result):
    """The command names the positive class once, as the file spells it."""
    for key, value in result.items():
        if key == "in_sample":
            agree(record[key], value)
        elif key != "positive":
            assert record[key] == value, key


def test_json_holds_what_to_dict_gives():
    data = rw.read(MARKERS[0], ["disease", "troponin", "bnp", "crp"])
    models = rw.models(data.pop("disease"), data)
    troponin, others = models["troponin"], ["--score", "bnp", "--score", "crp"]
    report = printed("report", *MARKERS, *others, "--threshold", "15")
    agree(report, models.compare().to_dict())
    agree(report | report["models"][0] | {"notes": troponin.notes}, troponin.to_dict())
    agree(report["models"][0]["at_threshold"], troponin.at(15).to_dict())
    agree(printed("threshold", *MARKERS, "--goal", "f1"), troponin.best("f1").to_dict())
    test = rw.compare(troponin.auc(), models["bnp"].auc(), margin=0.01)
    agree(printed("compare", *MARKERS, *others[:2], "--gate", "--margin", "0.01"), test.to_dict())


def test_text_json_and_page_share_one_validation(tmp_path, monkeypatch):
    calls, validate = [], rw.Cutoff.validate
    monkeypatch.setattr(rw.Cutoff, "validate", lambda cut: calls.append(cut) or validate(cut))
    page = tmp_path / "page.html"
    (model,) = printed("report", *MARKERS, "--by", "sex", "--html", str(page))["models"]
    assert len(calls) == len(set(map(id, calls))) == 5  # One for each goal that has a button.
    honest = model["youden"]["out_of_sample"]["sensitivity"]
    assert f"expect it to find {honest:.1%}" in page.read_text("utf-8")
