"""Leaderboards, the gate's Markdown, and whose threshold is whose."""

import json
import pickle

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from scipy import stats

import rocwise as rw
from rocwise._analysis import comparison, jobs
from rocwise._command.main import app

RNG = np.random.default_rng(0)
Y, SHARED = np.arange(300) % 3 == 0, RNG.normal(size=300)
FRAME = pd.DataFrame(
    {f"m{i}": stats.norm.cdf(Y * (2 - i / 8) + SHARED + RNG.normal(size=300)) for i in range(16)}
)
MODELS, PAIR = rw.models(Y, FRAME), rw.models(Y, FRAME[["m0", "m15"]])


def placements(scores):
    wins = scores[Y, None] > scores[~Y]
    return wins.mean(axis=1), wins.mean(axis=0)


def test_against_delongs_test_by_hand():
    board = MODELS.leaderboard()
    found = {name: placements(FRAME[name].to_numpy()) for name in FRAME}
    best, *others = sorted(found, key=lambda name: -found[name][0].mean())
    expected = []
    for name in others:
        gaps = [ours - theirs for ours, theirs in zip(found[best], found[name], strict=True)]
        error = np.sqrt(sum(gap.var(ddof=1) / len(gap) for gap in gaps))
        expected.append(min(15 * stats.norm.sf(gaps[0].mean() / error), 1))
    assert board.ranked == [best, *others]
    assert board.table()["p_adjusted"][1:] == pytest.approx(expected)
    assert board.contenders == [best] + [
        n for n, p in zip(others, expected, strict=True) if p >= 0.05
    ]
    assert 1 < len(board.contenders) < 12
    assert pickle.loads(pickle.dumps(board)).to_dict() == board.to_dict()
    assert board.references[0].startswith("Hsu")


def test_equal_models_are_seldom_ruled_out_by_a_lucky_leader():
    draws = Y + np.random.default_rng(1).normal(size=(40, 20, 300))
    boards = (rw.models(Y, dict(enumerate(scores))).leaderboard() for scores in draws)
    assert np.mean([len(board.contenders) / 20 for board in boards]) > 0.93


def test_a_loss_ranks_from_the_lowest():
    table = MODELS.leaderboard("brier").table()
    losses = FRAME.sub(Y, axis=0).pow(2).mean().sort_values()
    assert table["model"].tolist() == losses.index.tolist()
    assert table["behind"] == pytest.approx(losses - losses.min())
    assert table["contender"][[0, -1]].tolist() == [True, False]


def test_clusters_count_as_one_row():
    copies = np.repeat(np.arange(300), 5)
    repeated = rw.models(Y[copies], FRAME.iloc[copies].reset_index(drop=True), cluster=copies)
    assert repeated.leaderboard().contenders == MODELS.leaderboard().contenders


def test_models_with_their_own_rows_meet_the_leader_on_those_that_both_have():
    gaps = np.random.default_rng(2).random(FRAME.shape) < 0.1
    m = rw.models(Y, FRAME.mask(gaps), missing="pairwise")
    board = m.leaderboard()
    tests = m.compare(against=board.best, alternative="less")
    expected = [min(15 * tests[name, board.best].p_value, 1) for name in board.ranked[1:]]
    assert board.table()["p_adjusted"][1:] == pytest.approx(expected)
    assert "lowest p-values of 120" in repr(m.compare())


def test_labels_are_ranked_like_models():
    labels = rw.multilabel(np.column_stack((Y, Y)), FRAME[["m15", "m0"]].to_numpy())
    assert labels.leaderboard().finding.startswith("1 is the best of 2 labels")


def test_ties_share_a_rank_and_the_undefined_come_last():
    m = rw.models(Y, {"silent": 0 * FRAME.m0, "a": FRAME.m0, "copy": FRAME.m0})
    board = m.leaderboard("precision", threshold=0.5)
    assert (board.contenders, board.table()["rank"].tolist()) == (["a", "copy"], [1, 1, 3])
    assert "Undefined: precision is 0/0" in repr(board)


@pytest.mark.parametrize(
    ("measure", "options", "message"),
    [
        ("tp", {"threshold": 0.5}, "is a count"),
        ("flagged_share", {"threshold": 0.5}, "Neither more nor less"),
        ("precision", {"threshold": 2}, "undefined for every model"),
        ("auc", {"margin": 0.1}, "takes no 'margin'"),
    ],
)
def test_refusals(measure, options, message):
    with pytest.raises(rw.InputError, match=message):
        MODELS.leaderboard(measure, **options)


def test_many_models_print_briefly():
    assert MODELS.leaderboard().finding in repr(MODELS)
    assert "The 24 lowest p-values of 120" in repr(MODELS.compare())
    assert len(repr(MODELS.compare(against="m0")).splitlines()) == 18
    crowd = rw.models(Y, {"good": Y + SHARED / 9} | {n: SHARED.round(n) for n in range(2, 41)})
    assert "... and 16 more, of which none could be best." in repr(crowd)
    apart = rw.Models({name: rw.binary(Y, FRAME[name]) for name in FRAME})
    assert len(repr(apart).splitlines()) == 17


@pytest.fixture
def run(tmp_path):
    FRAME.assign(y=Y, site=np.arange(300) // 150).to_csv(tmp_path / "rows.csv", index=False)

    def run(command, *options, scores=FRAME, status=0):
        named = [word for name in scores for word in ("--score", name)]
        words = [command, tmp_path / "rows.csv", "--truth", "y", *named, *options]
        result = CliRunner().invoke(app, list(map(str, words)))
        assert result.exit_code == status, result.output
        return result.output if status else result.stdout

    return run


def test_the_command_prints_it(run, tmp_path):
    finding, page = MODELS.leaderboard().finding, tmp_path / "page.html"
    text = run("report", "--html", page)
    assert finding in text
    assert finding in page.read_text(encoding="utf-8")
    assert "m0 - m1" not in text
    text = run("compare", "--statistic", "brier", "--by", "site")
    assert MODELS.leaderboard("brier").finding in text
    assert text.count("could be best\n") == 3


def test_files_keep_the_pairs_until_they_are_too_many(run, tmp_path, monkeypatch):
    record = json.loads(run("compare", "--json"))
    assert record["leaderboard"]["contenders"] == MODELS.leaderboard().contenders
    assert len(record["comparisons"]) == 120
    for module in (comparison, jobs):
        monkeypatch.setattr(module, "MOST_MODELS_RECORDED_BY_PAIRS", 15)
    record = json.loads(run("compare", "--json", "--table", tmp_path / "table.csv"))
    assert record["comparisons"] is None
    assert pd.read_csv(tmp_path / "table.csv").model.tolist() == MODELS.leaderboard().ranked


def test_markdown_has_the_verdict_and_both_values():
    new, old = PAIR["m15"].auc(), PAIR["m0"].auc()
    text = rw.compare(new, old, margin=0.01).to_markdown(names=("m15", "m0"))
    assert text == PAIR.compare(against="m0", margin=0.01).to_markdown()
    headline, _, _, _, row, *_ = text.splitlines()
    assert headline == "**Gate: fail**: m15 is shown to be worse than m0 by more than 0.01."
    cells = [cell.strip() for cell in row.split("|")[1:6]]
    assert cells == ["m15", f"{new:.3f}", "m0", f"{old:.3f}", f"{new - old:.3f}"]


def test_markdown_keeps_names_as_text_and_many_tests_short():
    test = PAIR.compare()["m0", "m15"]
    text = test.to_markdown(names=("<b>a|b</b>\n# c", "[x](y) *z*"))
    assert text.count(r"&lt;b&gt;a\|b&lt;/b&gt; \# c") == text.count(r"\[x\](y) \*z\*") == 2
    text = MODELS.by(np.arange(300) // 150).compare(against="m0", margin=0.02).to_markdown()
    assert text.startswith("**Gate: fail**")
    assert "the 20 worst of 30 tests" in text


def test_the_command_writes_it_even_if_the_gate_is_shut(run, tmp_path):
    path, options = tmp_path / "gate.md", ("--statistic", "sensitivity@fpr=1e-4", "--margin", 0.01)
    run("compare", "--gate", "--markdown", path, *options, scores=["m15", "m0"], status=1)
    text = path.read_text(encoding="utf-8")
    assert all(f"{ev.sensitivity_at(fpr=1e-4):.3f}" in text for ev in PAIR.values())
    assert "Note: 200 negatives cannot resolve" in text
    for name, status in ("step_summary", 1), ("scores.csv", 2):
        out = tmp_path / name
        run("compare", "--gate", "--markdown", out, *options, scores=["m15", "m0"], status=status)
        assert out.exists() == (status == 1)
    assert "Add --gate" in run("compare", "--markdown", path, scores=["m15", "m0"], status=2)


ASKING = {
    "table": lambda m, cut: m.table("recall", threshold=cut),
    "compare": lambda m, cut: m.compare("recall", threshold=cut),
    "leaderboard": lambda m, cut: m.leaderboard("recall", threshold=cut),
    "groups": lambda m, cut: m.by(SHARED > 0).table("recall", threshold=cut),
    "tests in groups": lambda m, cut: m.by(SHARED > 0).compare("recall", threshold=cut),
}


@pytest.mark.parametrize("ask", ASKING.values(), ids=ASKING)
def test_one_models_cutoff_is_not_given_to_all(ask):
    with pytest.raises(rw.InputError, match="was chosen on one score"):
        ask(PAIR, PAIR["m0"].best())
    cuts = {"m15": 0.4, "m0": 0.7}
    assert ask(PAIR, pd.Series(cuts)).to_dict() == ask(PAIR, cuts).to_dict()


def test_a_cutoff_serves_its_groups_but_not_other_classes():
    ev, site = PAIR["m0"], SHARED > 0
    tables = (
        ev.by(site).table("recall", threshold=cut) for cut in (ev.best(), ev.best().threshold)
    )
    assert next(tables).to_dict() == next(tables).to_dict()
    classes = rw.multiclass(Y, np.column_stack((1 - FRAME.m0, FRAME.m0)))
    with pytest.raises(rw.InputError, match="there are 2 classes"):
        classes.table("recall", threshold=classes[True].best())


def test_a_series_marks_each_curve_and_may_not_repeat_a_key():
    from matplotlib.figure import Figure

    ax = PAIR.plot(Figure().subplots(), threshold=pd.Series({"m15": 0.4, "m0": 0.7}))
    assert sum(line.get_marker() == "o" for line in ax.lines) == 2
    with pytest.raises(rw.InputError, match="repeats a key"):
        PAIR.table("recall", threshold=pd.Series([0.1, 0.2, 0.3], ["m0", "m0", "m15"]))


def test_a_model_that_met_no_test_is_not_counted_as_beaten():
    truth, scores = [0, 1] * 20, {"some": [0, 1, 1, 1] * 10, "none": [0] * 40}
    board = rw.models(truth, scores).leaderboard("ppv", threshold=1)
    assert board.finding == "some is the only model that has a value."
