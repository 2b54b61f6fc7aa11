"""A rule that abstains is chosen exactly, and answers the same rows wherever it is applied."""

import json
import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from matplotlib.figure import Figure
from scipy.special import softmax

import rocwise as rw
from rocwise._command.main import app

RNG, NAMES = np.random.default_rng(0), np.array(["ant", "bee", "cat"])
CODES, WEIGHTS = RNG.integers(3, size=400), RNG.lognormal(size=400)
LOGITS = (RNG.normal(size=(400, 3)) + 1.5 * np.eye(3)[CODES]).astype(np.float32)
P = softmax(LOGITS, axis=1)
SCORES = {"probabilities": P, "logits": LOGITS, "independent": LOGITS}


def curve_of(kind="probabilities", scale=1, **options):
    return rw.multiclass(NAMES[CODES], scale * SCORES[kind], scores=kind, **options).abstention()


def test_the_cut_is_the_best_of_all():
    among, wrong = P.max(axis=1) >= P.max(axis=1)[:, None], P.argmax(axis=1) != CODES
    shares, errors = among @ WEIGHTS / WEIGHTS.sum(), among @ (WEIGHTS * wrong) / (among @ WEIGHTS)
    curve = curve_of(sample_weight=WEIGHTS)
    for bound in (0, 0.03, 0.1, 0.9):
        assert curve.best(error=bound).answered == pytest.approx(shares[errors <= bound].max())
        lowest = errors[shares >= 1 - bound - 1e-12].min()
        assert curve.best(answered=1 - bound).error == pytest.approx(lowest)


def test_a_cut_can_be_guaranteed_validated_and_drawn():
    curve = curve_of()
    cut, sure = curve.best(error=0.15), curve.best(error=0.15, confidence=0.9)
    assert sure.answered < cut.answered == curve.at(cut).answered
    assert "error of the answers <= 0.15 at 90% confidence" in repr(sure)
    assert cut.validate().fdr > cut.error
    assert cut.plot(Figure().subplots()).get_title() == "Abstention curve"
    assert json.loads(json.dumps(cut.to_dict(), allow_nan=False))["in_sample"]["error"] == cut.error


@pytest.mark.parametrize(("kind", "scale"), [*((kind, 1) for kind in SCORES), ("logits", 64)])
def test_a_saved_rule_answers_the_rows_that_were_counted(kind, scale, tmp_path):
    curve, rows = curve_of(kind, scale), scale * SCORES[kind]
    for share in (0.1, 0.35, 0.6, 0.9, 1):
        chosen = curve.best(answered=share)
        chosen.save(tmp_path / "rule.json")
        cut = pickle.loads(pickle.dumps(rw.load_cutoff(tmp_path / "rule.json")))
        answers, flags = cut.answer(rows), cut.predict(rows)
        assert flags.mean() == chosen.answered == cut.answered
        assert answers == np.where(flags, NAMES[rows.argmax(axis=1)], None).tolist()
        frame = pd.DataFrame(rows, columns=NAMES)[NAMES[::-1]]
        as_text = rows.astype(str).astype(float).tolist()
        for same in (frame, frame.add_prefix("p_"), pd.Series(list(rows)), as_text):
            assert cut.answer(same) == answers
        assert [cut.answer(row) for row in rows[:20]] == answers[:20]
    assert cut.answer([]) == []


def test_logits_and_probabilities_convert_but_are_never_mistaken():
    of_logits, plain = (curve_of(kind).best(error=0.1) for kind in ("logits", "probabilities"))
    assert of_logits.answer(P, "probabilities") == plain.answer(P) == of_logits.answer(LOGITS + 5)
    assert plain.predict(LOGITS, "logits").tolist() == plain.predict(P).tolist()
    for rows in (P, P[0]):
        with pytest.raises(rw.InputError, match="chosen on logits"):
            of_logits.predict(rows)
    with pytest.raises(rw.InputError, match="scores='logits'"):
        plain.predict(LOGITS)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (P[:, :2], "for 3 classes"),
        (P[:, 0], "for 3 classes"),
        ([[0.5, 0.5, 0], [0.5, None, 0.5]], "missing value at row 1"),
        (np.ma.masked_greater(P, 0), "missing value at row 0"),
        (pd.DataFrame(P, columns=["ant", "bee", "dog"]), "none for 'cat'"),
    ],
)
def test_rows_that_do_not_fit_are_refused(rows, message):
    with pytest.raises(rw.InputError, match=message):
        curve_of().best(error=0.1).answer(rows)


def test_what_cannot_be_chosen_is_refused():
    with pytest.raises(rw.InputError, match=r"error=0\.05 or answered"):
        curve_of().best()
    with pytest.raises(rw.InputError, match="from 0 to 1"):
        curve_of().best(error=5)
    with pytest.raises(rw.InputError, match="says nothing of this one"):
        rw.binary(CODES == 1, P[:, 1]).at(curve_of().best(error=0.1))
    with pytest.raises(rw.InputError, match="Every prediction here is right"):
        rw.multiclass(P.argmax(axis=1), P).abstention().best(error=0.1)


def test_the_file_is_checked_and_needs_numpy_alone(tmp_path):
    path = tmp_path / "rule.json"
    rw.multiclass(CODES, LOGITS, scores="logits").abstention().best(error=0.1).save(path)
    code = (
        "import sys, rocwise as rw; print(rw.load_cutoff(sys.argv[1]).answer([0.0, 9, 0]), "
        "{'numba', 'scipy'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code, path], text=True) == "1 set()\n"
    command = ["apply", str(path), str(path), "--output", str(tmp_path / "out.csv")]
    assert "abstains" in CliRunner().invoke(app, command).output
    assert rw.AbstentionCutoff.load(path).classes == [0, 1, 2]
    rw.binary([0, 1], [1, 2]).best().save(tmp_path / "plain.json")
    with pytest.raises(rw.InputError, match="a cut of one score"):
        rw.AbstentionCutoff.load(tmp_path / "plain.json")
    content = json.loads(path.read_text())
    for change in ({"classes": [1, 1]}, {"classes": 10**12}, {"scores": "probabilities"}):
        path.write_text(json.dumps(content | change))
        with pytest.raises(rw.InputError, match="damaged"):
            rw.load_cutoff(path)
