"""What `--by` says of the gaps between groups."""

import json

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import rocwise as rw
from rocwise._command.main import app


def test_a_gap_at_the_cut_is_found_where_the_aucs_agree(tmp_path):
    y, site = np.arange(900) % 2, np.repeat(["a", "b", "c"], 300)
    scores = np.tile(2 * y[:300] + np.random.default_rng(0).normal(size=300), 3) - 2 * (site == "c")
    pd.DataFrame({"y": y, "s": scores, "site": site}).to_csv(tmp_path / "t.csv", index=False)
    line = ["report", str(tmp_path / "t.csv"), "--truth", "y", "--score", "s", "--by", "site"]
    output = CliRunner().invoke(app, [*line, "--threshold", "0", "--json"]).stdout
    (model,) = json.loads(output)["models"]
    expected = rw.binary(y, scores).by(site).compare("sensitivity", threshold=0)
    tests = model["group_tests"]
    assert (model["group_finding"], tests["auc"]["joint"]["p_value"]) == ("Groups differ", 1)
    assert tests["sensitivity"]["joint"]["statistic"] == pytest.approx(expected.joint.statistic)
    assert tests["sensitivity"]["clearest"] == pytest.approx(vars(expected.clearest))
    assert expected.clearest.lower == "c"
