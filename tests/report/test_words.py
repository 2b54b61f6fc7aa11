"""The top of the page and its methods say what was done, in words that a reader can use."""

import re

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import rocwise as rw
from rocwise._analysis.subjects import analysis_of
from rocwise._command.main import app
from rocwise._common.references import METHOD_SOURCES, REFERENCES
from rocwise._figures.words import told_apart
from rocwise._report import methods
from rocwise._report.links import Links
from rocwise._report.phrases import column
from rocwise._report.pictures import picture
from rocwise._results.access import Sampling


@pytest.fixture(scope="module")
def frame():
    rng = np.random.default_rng(4)
    fraud = rng.random(400) < 0.2
    base = 2 * fraud + rng.normal(size=400)
    noise = rng.normal(size=(3, 400)) * [[0.3], [0.3], [3]]
    risks = dict(zip(("new", "old", "poor"), 1 / (1 + np.exp(3 - base - noise)), strict=True))
    design = {"weight": rng.uniform(1, 3, 400), "card": np.arange(400) // 4}
    return pd.DataFrame({"fraud": fraud * 1, **risks, **design, "shop": np.arange(400) % 3})


@pytest.fixture(scope="module")
def command(frame, tmp_path_factory, read):
    """What the command prints, and the page that it writes."""
    folder = tmp_path_factory.mktemp("words")
    frame.to_csv(folder / "rows.csv", index=False)
    line = "--truth fraud --score new --score old --score poor --weight weight --cluster card"
    paths = ["report", str(folder / "rows.csv"), "--html", str(folder / "page.html")]
    result = CliRunner().invoke(app, [*paths, *line.split(), "--by", "shop"])
    assert result.exit_code == 0, result.output
    return result.stdout, read(folder / "page.html")


@pytest.fixture(scope="module")
def models(frame):
    scores = frame[["new", "old", "poor"]]
    return rw.models(frame.fraud, scores, sample_weight=frame.weight, cluster=frame.card)


def test_the_top_names_the_outcome_and_the_model_that_is_clearly_worse(command):
    top = command[1].text.partition("Move the slider")[0]
    assert "as predictors of fraud" in top
    assert "Given one row with fraud = “1” and one without" in top
    assert re.search("Too close to call .* But poor is clearly worse than", top)


def test_a_printed_threshold_is_short_and_gives_the_same_counts(command, models):
    terminal, page = command
    for name, model in models.items():
        (threshold,) = set(re.findall(rf"{name} >= ([\d.]+\d)", terminal))
        assert len(threshold) < 8
        assert f"{name} ≥ {threshold}" in page.text
        assert model.at(float(threshold)) == model.best().confusion


def test_the_methods_fit_the_design_and_list_what_they_cite(command):
    paragraph, _, references = command[1].text.rpartition("selects it.")[2].partition("References")
    for words in (
        "design-based form of DeLong's variance, summed within clusters",
        "Wilson's score method on an effective sample size",
        "Rao and Scott's correction",
        "Holm's adjustment for 3 pairs",
        "decision curves",
        "Brier score (Brier 1950)",
        "alibration",
    ):
        assert words in paragraph
    assert "depending on" not in paragraph
    cited = {key for key in REFERENCES if key in paragraph}
    assert {"Obuchowski 1997", "Kish 1965", "Hanley and McNeil 1982"} <= cited
    assert cited == {key for key, text in REFERENCES.items() if text in references}


@pytest.mark.parametrize(
    ("weighted", "clusters", "words"),
    [(False, 0, "with DeLong's variance ("), (False, 9, "Obuchowski's"), (True, 0, "design-based")],
)
def test_a_method_is_called_what_the_design_made_of_it(weighted, clusters, words):
    sampling = Sampling(True, weighted, clusters, 0)
    assert words in methods.described(["delong-wilson"], sampling)
    assert all("(" in methods.described([name], sampling) for name in METHOD_SOURCES)


def test_the_textbook_interval_stands_beside_ours(command, models):
    for model in models.values():
        low, high = model.auc().ci(method="delong")
        assert f"({low:.3f} to {high:.3f})" in command[1].text


def test_brier_scores_of_a_rare_class_are_told_apart():
    truth = np.arange(5000) < 20
    values = [
        analysis_of(rw.binary(truth, truth * lift + 0.004), 0.95, None, None)["brier"]
        for lift in (0.010, 0.0102)
    ]
    assert [cell.value for cell in column(values)] == ["0.003905", "0.003903"]


def test_a_near_tie_for_the_weakest_class_is_named():
    rng, truth = np.random.default_rng(0), np.arange(300) % 3
    scores = np.eye(3)[truth] * [1, 1, 4] + rng.normal(size=(300, 3))
    analysis = analysis_of(rw.multiclass(truth, scores, scores="independent"), 0.95, None, None)
    assert {analysis.ranked[0], *analysis.nearly_lowest} == {0, 1}


def test_an_error_has_a_baseline_that_follows_the_weights(write):
    rent = pd.Series([1, 2, 3, 10], name="rent")
    text = write(rw.regression(rent, [2, 2, 3, 9], frequency=[1, 1, 1, 5])).text
    assert "predict rent for each of 8 rows" in text
    assert "Always guessing the median, 10, is 3.000 off, so this is 75.0% closer" in text
    assert f"RMSE of always the mean {np.std([1, 2, 3] + [10] * 5):.3f}" in text


def test_a_ratio_has_one_method_though_a_cut_leaves_a_cell_empty(write):
    text = write(rw.binary(pd.Series([0, 0, 1, 0, 1, 1], name="1"), [1, 2, 3, 4, 5, 6])).text
    assert text.rpartition("selects it.")[2].count("LR+") == 1
    assert "the rows with column 1 = “1”" in text


def test_a_term_is_linked_once_and_other_text_stays_text():
    linked = Links(["AUC", "Precision (PPV) and NPV"])("<b> AUC, auc_2, “NPV”, PPV, AUC")
    anchor = '<a class="term" href="#term-{}">{}</a>'.format
    assert linked == f"&lt;b&gt; {anchor(1, 'AUC')}, auc_2, “NPV”, {anchor(2, 'PPV')}, AUC"


@pytest.mark.parametrize(
    "pattern", ["{}_" + "x" * 60, "x" * 40 + "_{}_" + "y" * 40, "x" * 60 + "{}"]
)
def test_long_names_keep_the_place_where_they_differ(pattern):
    short = told_apart([pattern.format("v1"), pattern.format("v2"), "plain"], 24)
    assert ["v1" in short[0], "v2" in short[1], short[2]] == [True, True, "plain"]
    assert max(map(len, short)) <= 25


def test_a_legend_leaves_the_lines_of_a_decision_curve_free(models):
    from matplotlib import pyplot

    ax = models.plot(kind="net_benefit")
    ax.figure.canvas.draw()
    box, height = ax.get_legend().get_window_extent(), ax.transData.transform((0, 0))[1]
    pyplot.close(ax.figure)
    assert not box.y0 <= height <= box.y1


def test_powers_of_ten_on_an_axis_keep_their_digits():
    drawn = picture(lambda ax: ax.set(xscale="log", xlim=(1e-7, 1)))
    assert re.search(
        r">1</tspan><tspan[^>]*>0</tspan><tspan[^>]*>\N{MINUS SIGN}</tspan>", drawn.svg
    )
