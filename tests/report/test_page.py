import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import matplotlib.style
import numpy as np
import pytest
from scipy.special import softmax

import rocwise as rw
from rocwise._analysis.subjects import analysis_of
from rocwise._report.choice import where_to_cut
from rocwise._report.phrases import percent


@pytest.fixture(scope="module")
def plain(rows, write):
    ev = rw.binary(*rows)
    return ev, write(ev)


def test_it_opens_with_the_answer(plain):
    ev, report = plain
    opening, (low, high), cut = (
        report.text.partition("Move the slider")[0],
        ev.auc().ci(),
        ev.best(),
    )
    assert f"How good is it? AUC {ev.auc():.3f}" in opening
    assert f"How sure is that? {low:.3f} to {high:.3f}" in opening
    assert f"{cut.confusion.fn} misses, {cut.confusion.fp} false alarms" in opening
    assert f"On these rows (in sample) it finds {cut.confusion.sensitivity:.1%}" in opening
    assert f"(out of sample), expect it to find {cut.validate().sensitivity:.1%}" in opening


def test_the_shorter_threshold_gives_the_same_counts(plain):
    ev, report = plain
    shorter = re.search(r"Where to cut\? score ≥ (\S+)", report.text)[1]
    assert len(shorter) <= 5
    assert ev.at(float(shorter)) == ev.best().confusion


def test_every_cut_is_a_stop_with_its_exact_counts(plain):
    ev, report = plain
    assert len(report.explorers[0]["text"]["tp"]) == ev.n_rows + 1
    report.check_counts(ev)


def test_it_stands_alone(plain):
    page = plain[1].html
    assert "default-src 'none'" in page
    assert not re.search(r"https?:|src=|@import", page)
    ids = re.findall(r' id="([^"]+)"', page)
    assert len(ids) == len(set(ids))
    assert set(re.findall(r'(?:href="|url\()#([\w-]+)', page)) <= set(ids)


def test_a_given_threshold_weights_clusters_and_level(rows, write):
    ids = [f"patient-{number // 2}" for number in range(300)]
    weights = np.linspace(0.3, 2, 300)
    ev = rw.binary(rows[0], -rows[1], direction="lower", sample_weight=weights, cluster=ids)
    report = write(ev, threshold=-0.5, level=0.9, title="Trial <b>")
    assert "At the cut: score ≤ -0.5" in report.text
    report.check_counts(ev, step=5)
    assert report.text.startswith("Trial <b>")
    assert f"{ev.auc().ci(0.9).low:.3f} to" in report.text
    assert not re.search(r"95% (CI|interval|confidence|band)", report.text)
    assert "This cut was given" in report.text
    assert "the weights and correlation within each of 150 clusters" in report.text
    assert "patient-" not in report.html


def test_a_cutoff_is_validated_only_where_it_was_chosen(rows, tmp_path):
    ev = rw.binary(*rows)
    cut = ev.best(rw.cost(fp=1, fn=5))
    cut.save(tmp_path / "cut.json")

    def page(evaluation, cutoff):
        return rw.report(evaluation, tmp_path / "page.html", threshold=cutoff).read_text("utf-8")

    assert f"expect it to find {percent(cut.validate().sensitivity)}" in page(ev, cut)
    assert "too hopeful" in page(ev, rw.load_cutoff(tmp_path / "cut.json"))
    elsewhere = page(rw.binary(rows[0][:99], rows[1][:99]), cut).partition("<script")[0]
    assert "On these rows" in elsewhere
    assert "out of sample" not in elsewhere.lower()


def test_a_cut_that_was_saved_by_hand_comes_back_as_given(plain, tmp_path):
    ev, report = plain
    half = next(cut for cut in report.explorers[0]["named"] if cut["key"] == "half")
    (tmp_path / "cut.json").write_text(half["file"])
    cut = analysis_of(ev, 0.95, rw.load_cutoff(tmp_path / "cut.json"), None).cut
    assert cut.confusion == ev.at(0.5)
    assert "This cut was given" in where_to_cut(cut, "1").text


def test_models_name_the_winner_and_groups_their_gap(rows, write):
    truth, scores = rows
    noise, site = np.random.default_rng(1).random(300), np.repeat(["north", "south"], 150)
    mixed = np.where(site == "north", scores + truth, noise + 0.2 * truth)
    models = rw.models(truth, {"weak": noise, "strong": mixed})
    report, test = write(models, groups=site), models.compare()["weak", "strong"]
    assert "Which is better? strong" in report.text
    assert f"{-test.difference:.3f} above that of weak (95% CI {-test.high:.3f} to" in report.text
    assert "Groups differ" in report.text
    report.check_counts(models["strong"], 0, step=9)
    report.check_counts(models["weak"], 1, step=9)


def test_classes_one_of_which_is_absent(write):
    truth = np.arange(60) % 2
    logits = np.random.default_rng(2).normal(size=(60, 3)) + 2 * np.eye(3)[truth]
    mc = rw.multiclass(truth, softmax(logits, axis=1), classes=[0, 1, 2])
    report = write(mc)
    assert f"Macro AUC {mc.auc():.3f}" in report.text
    assert f"How often is it right? {mc.confusion.accuracy:.1%}" in report.text
    assert "No row has class 2" in report.text
    assert len(report.explorers) == 2


def test_predicted_classes_alone(write):
    report = write(rw.multiclass(list("aabbcc"), list("abbbcc")))
    assert "to take “a” for “b”" in report.text
    assert not report.explorers


def test_labels(rows, write):
    ml = rw.multilabel(
        {"spam": rows[0], "none": np.zeros(300)}, dict.fromkeys(["spam", "none"], rows[1])
    )
    write(ml).check_counts(ml["spam"], step=20)


def test_regression_by_group(rows, write):
    result = rw.regression(rows[1] + rows[0] / 4, rows[1])
    report = write(result.by(np.arange(300) % 3))
    assert f"Concordance {result.concordance():.3f}" in report.text
    assert f"{result.mae():.3g} on average" in report.text
    assert "Does it hold in every group? No clear gap" in report.text


@pytest.mark.parametrize(
    ("scores", "number"),
    [([7, 7, 7, 7], float), ([-np.inf, np.inf], float), ([2**62 + k for k in range(4)], int)],
)
def test_awkward_scores(write, scores, number):
    ev = rw.binary(np.arange(len(scores)) % 2, scores)
    report = write(ev)
    report.check_counts(ev, number=number)
    assert not re.search(r"\bnan\b", report.text)


def test_a_thinned_table_without_rows(write):
    dask_array = pytest.importorskip("dask.array")
    from rocwise.dask import binary

    rng = np.random.default_rng(3)
    truth = rng.random(30_000) < 0.5
    scores = 1 / (1 + np.exp(rng.normal(size=30_000) - truth))
    thinned = binary(*map(dask_array.from_array, (truth, scores)), range_size=20_000)
    report, whole = write(thinned, threshold=0.612345), rw.binary(truth, scores)
    thinned.close()
    assert "of the 30,001 cuts" in report.text
    report.check_counts(whole, step=13)
    data = report.explorers[0]
    assert data["text"]["tp"][data["start"]] == f"{whole.at(0.612345).tp:,}"
    assert repr(whole.best("f1").threshold) in data["text"]["threshold"]


def test_refusals_lose_nothing(rows, tmp_path):
    path, ev = tmp_path / "data.csv", rw.binary(*rows)
    path.write_text("old")
    with pytest.raises(rw.InputError, match="it is an input"):
        rw.report(ev, path, inputs=[path])
    with pytest.raises(rw.InputError, match="no report on"):
        rw.report(ev.curve(), path)
    with pytest.raises(rw.InputError, match="threshold names 'c'"):
        rw.report(rw.models(rows[0], dict.fromkeys("ab", rows[1])), path, threshold={"c": 1})
    assert [(each.name, each.read_text()) for each in tmp_path.iterdir()] == [("data.csv", "old")]


def test_neither_report_nor_saved_figure_imports_pyplot(tmp_path):
    script = (
        "import sys, rocwise as rw; from rocwise._figures.saving import save_figure;"
        "c = rw.multiclass(list('abc'), list('abb')); rw.report(c, 'a.html');"
        "from rocwise._results.display import drawing_of;"
        "save_figure(drawing_of(c), 'a.svg'); print('matplotlib.pyplot' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path).strip() == b"False"


def test_only_none_and_all_read_as_such():
    shares = 0, 1e-7, 0.002, 0.5, 0.99996, 1
    assert list(map(percent, shares)) == ["0%", "0.000010%", "0.20%", "50.0%", "99.9960%", "100%"]


def test_the_users_matplotlib_style_is_neither_changed_nor_followed(rows, write, monkeypatch):
    ev, written = rw.binary(*rows), []
    plain = write(ev).html
    style = {"font.size": 22, "text.usetex": True, "savefig.bbox": "tight", "ytick.right": True}
    with matplotlib.style.context(["dark_background", style]), monkeypatch.context() as patch:
        # Every way of changing a setting, which other threads would see, ends in one of these.
        for method in ("_set", "_update_raw"):
            patch.setattr(matplotlib.RcParams, method, lambda *change: written.append(change))
        styled = write(ev).html
    assert not written
    texts = [re.findall(r"<text .*?</text>", page) for page in (plain, styled)]
    assert texts[0] == texts[1] != []


def test_threads_write_the_same_page(rows, write, tmp_path):
    ev = rw.binary(*rows)
    with ThreadPoolExecutor(2) as pool:
        paths = list(pool.map(partial(rw.report, ev), (tmp_path / "a.html", tmp_path / "b.html")))
    assert {path.read_text("utf-8") for path in paths} == {write(ev).html}


def test_groups_that_rank_alike_can_differ_at_the_cut(write):
    y, site = np.arange(1500) % 2, np.repeat(["a", "b", "c"], 500)
    scores = np.tile(2 * y[:500] + np.random.default_rng(0).normal(size=500), 3) - 2 * (site == "c")
    groups = rw.binary(y, scores).by(site)
    assert groups.compare().joint.p_value == 1
    text = write(groups, threshold=0).text
    assert "Groups differ Chance hardly explains the gaps in sensitivity at the cut" in text
    assert re.search(r"The clearest gap is in \w+ at the cut: [^A-Z]*“c”", text)


def test_the_best_of_many_models_has_an_interval_that_allows_for_that(rows, write):
    noise = np.random.default_rng(0).normal(size=(4, 300))
    models = rw.models(rows[0], dict(zip("abcd", rows[0] + noise, strict=True)))
    rival, best = sorted((model.auc() for model in models.values()), key=float)[-2:]
    text, gap = write(models).text, rw.compare(best, rival, level=1 - 0.05 / 6)
    assert f"interval is {best.ci(1 - 0.05 / 4).low:.3f} to {best.ci().high:.3f}, which" in text
    assert f"simultaneous 95% CI {gap.low:.3f} to {gap.high:.3f}" in text


def test_the_extremes_of_many_groups_have_simultaneous_intervals(rows, write):
    groups = rw.regression(rows[1] + rows[0], rows[1]).by(np.arange(300) % 30)
    lowest = min((group.concordance() for group in groups.values()), key=float)
    low, high = lowest.ci(1 - 0.05 / 30)
    assert write(groups).text.count(f"({low:.3f} to {high:.3f})") >= 1
