"""Every printed method has a source, and the manual lists the same ones."""

import re
from pathlib import Path

import numpy as np
import pytest

import rocwise as rw
from rocwise._common.references import METHOD_SOURCES, REFERENCES, references_for

DOCS = Path(__file__).parents[2] / "docs"
PAGE = (DOCS / "references.md").read_text(encoding="utf-8")
PUBLISHED = {key: text for key, text in REFERENCES.items() if not key.endswith(".md")}
WITHOUT_SOURCE = {"paired", "unpaired", "cluster-paired", "pointwise", "simultaneous"}


def keys_in(cell):
    return tuple(re.sub(r"\[ours\]\((.*)\)", r"\1", key) for key in cell.split("; "))


def test_the_page_lists_each_term_with_its_sources():
    rows = re.findall(r"^\| `(.+?)` \| .+ \| (.+) \|$", PAGE, re.MULTILINE)
    assert {term: keys_in(cell) for term, cell in rows} == METHOD_SOURCES


def test_the_page_cites_and_lists_every_source():
    assert re.findall(r"^- (.+)$", PAGE, re.MULTILINE) == list(PUBLISHED.values())
    cells = re.findall(r"\| ([^|]*\d{4}[^|]*) \|$", PAGE, re.MULTILINE)
    cited = {key for cell in cells for key in keys_in(cell)}
    assert set(PUBLISHED) <= cited <= set(REFERENCES)
    assert all((DOCS / key).exists() for key in set(REFERENCES) - set(PUBLISHED))


def test_a_key_has_the_first_author_and_the_year_of_its_citation():
    for key, text in PUBLISHED.items():
        assert text.startswith(re.split("[ ,]", key)[0] + " "), key
        assert f"({key[-4:]}). " in text, key


@pytest.mark.parametrize(
    ("method", "keys", "expected"),
    [
        ("wilson", ["Kish 1965", "Wilson 1927"], ["Kish 1965", "Wilson 1927"]),
        ("paired delong+guard", [], ["DeLong et al. 1988", "formulas.md"]),
        ("joint delong", [], ["DeLong et al. 1988", "Hotelling 1931", "Satterthwaite 1946"]),
        ("unpaired venkatraman", [], ["Venkatraman 2000"]),
        ("delta-log", [], ["Hampel 1974"]),
        ("log+score", [], ["Simel, Samsa and Matchar 1991", "Wilson 1927", "formulas.md"]),
        ("undefined", [], []),
    ],
)
def test_keys_come_first_and_the_longest_term_counts(method, keys, expected):
    assert references_for(method, *keys) == [REFERENCES[key] for key in expected]


def printed_methods():
    rng = np.random.default_rng(0)
    y, group = rng.random(90) < 0.4, np.arange(90) % 3
    scores = 1 / (1 + np.exp(1 - 2 * y - rng.normal(size=(3, 90))))
    m = rw.models(y, dict(enumerate(scores)))
    ev, first, second = m[0], m[0].at(0.5), m[1].at(0.5)
    shared = rw.binary(y, scores[0], cluster=np.arange(90) // 3).by(group)
    numeric = rw.regression(scores[0], scores[1])
    estimates = [ev.auc(), ev.average_precision(), ev.ks(), ev.brier(), ev.calibration().slope]
    estimates += [first.ppv, first.odds_ratio, ev.at(0.75).lr_positive, ev.best()]
    estimates += [ev.best().validate().youden, numeric.cpa(), numeric.rmse()]
    results = [estimate.ci() for estimate in estimates]
    results += [first.ppv.ci(method=x) for x in ("clopper-pearson", "delta", "percentile", "bca")]
    results += [c.band(simultaneous=x) for c in (ev.curve(), ev.calibration()) for x in (0, 1)]
    results += [
        rw.compare(first.sensitivity, second.sensitivity, **options)
        for options in ({}, {"scale": "ratio"}, {"method": "mcnemar"})
    ]
    results += [rw.compare(first.ppv, second.ppv), rw.compare(ev.auc(), m[1].auc(), margin=0.1)]
    results += [rw.compare(ev.ks(), m[1].ks(), n_resamples=50), shared.compare(0, 1)]
    results += [
        rw.compare(ev.curve(), m[1].curve(), paired=paired, n_resamples=20)
        for paired in (True, False)
    ]
    several = m.compare(), m.compare("brier"), m.compare("f1", threshold=0.5)
    results += [each.joint for each in (*several, ev.by(group).compare(), shared.compare())]
    results += [ev.calibration().ici.ci(), ev.calibration().smooth().band(simultaneous=True)]
    results += [rw.sample_size(sensitivity=0.9, width=0.1, method="normal")]
    results += [rw.sample_size(0.8, method=x) for x in ("binormal", "obuchowski")]
    pooled, study = (
        ev.by(group).pooled(),
        rw.readers(y, {k: {0: s, 1: s**k} for k, s in enumerate(scores)}),
    )
    results += [pooled.ci(), pooled.i_squared_ci(), study[1].auc().ci(), study.compare().joint]
    results += [study.compare(0, 1, fixed=fixed) for fixed in (True, False)]
    return {result.method for result in results}


def test_every_word_of_a_printed_method_is_known():
    known = {word for term in METHOD_SOURCES for word in re.split("[ +]", term)}
    methods = printed_methods()
    assert len(methods) > 30
    for method in methods:
        assert set(re.split("[ +]", method)) <= known | WITHOUT_SOURCE, method
        assert references_for(method), method


def test_results_name_their_sources():
    m = rw.models([0, 1, 0, 1, 1, 0], {"a": [1, 2, 3, 4, 5, 0], "b": [2, 1, 3, 5, 4, 0]})
    auc, tests = m["a"].auc(), m.compare()
    assert auc.references[0].startswith("Hanley")
    assert auc.references[1:] == auc.ci().references
    for result in (auc.ci(method="delong"), tests["a", "b"], tests.joint):
        assert any(citation.startswith("DeLong") for citation in result.references)
    assert m["a"].curve().band().references
    assert m.compare("curve")["a", "b"].references[0].startswith("Venkatraman")
