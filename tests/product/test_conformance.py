"""Every measure, by every source, design and collection: the plain answer, or a refusal.

The plain answer is that of `rw.binary` on the same rows. Measures come from the registries, so a
new one is held to this without a change here.
"""

from functools import cache
from itertools import product

import dask.array as da
import numpy as np
import pytest

import rocwise as rw
import rocwise.dask
from rocwise._inference.estimate import statistic_of
from rocwise._measures.registry import FAMILIES, MEASURES
from rocwise._results.access import take_measure
from rocwise._tables.rates import RATES

SIZE, CUT = 900, 0.55
RNG = np.random.default_rng(11)
TRUTH, GROUP = RNG.random(SIZE) < 0.35, RNG.integers(0, 2, SIZE)
SCORES = (1 / (1 + np.exp(0.5 - RNG.normal(1.5 * TRUTH)))).round(3).clip(0.001, 0.999)
OTHER = RNG.permutation(SCORES) / 2 + SCORES / 2
CLUSTER = RNG.integers(0, 120, SIZE)
COLUMNS = {
    "sample_weight": RNG.lognormal(0, 0.5, SIZE),
    "frequency": RNG.integers(1, 4, SIZE),
    "cluster": CLUSTER,
    "strata": CLUSTER % 4,
}
DESIGNS = (
    *((), ("sample_weight",), ("frequency",), ("cluster",), ("strata",)),
    *(("sample_weight", "frequency"), tuple(COLUMNS)),
)
FAMILY_NAMES = [f"{family}={300 if family.endswith('flagged') else 0.8}" for family in FAMILIES]
NAMES = [*MEASURES, *FAMILY_NAMES, *RATES]
NEED_THE_TABLE = (
    *("binormal_auc", "observed_expected", "ici", "ece"),
    *("calibration_slope", "calibration_intercept"),
)


def design_of(design, rows=slice(None)):
    return {name: COLUMNS[name][rows] for name in design}


def streamed(design):
    stream = rw.Accumulator()
    for rows in np.array_split(np.arange(SIZE), 4):
        stream.update(TRUTH[rows], SCORES[rows], **design_of(design, rows))
    return stream.result()


def partitioned(design):
    pieces = {name: da.from_array(column, 300) for name, column in design_of(design).items()}
    columns = da.from_array(TRUTH, 300), da.from_array(SCORES, 300)
    large = rocwise.dask.binary(*columns, **pieces, range_size=300)
    assert isinstance(large, rocwise.dask.LargeBinary)
    return large


@cache
def plain(design):
    return rw.binary(TRUTH, SCORES, **design_of(design))


def numbers(evaluation, name):
    estimate = take_measure(evaluation, name, CUT)
    return [estimate, *estimate.ci()]


def row_of(collection, name, row):
    table, alone = (collection.table(name, threshold=CUT, ci=ci) for ci in (True, False))
    assert alone[name][row] == pytest.approx(table[name][row], rel=1e-12)
    return [table[column][row] for column in (name, f"{name}_low", f"{name}_high")]


def needs_rows(source, design):
    return "strata" in design or (source is streamed and "cluster" in design)


@pytest.fixture
def thinning(monkeypatch):
    """Outlines of a few dozen cuts, so that a measure which read one would be far off."""
    monkeypatch.setattr("rocwise.dask._outline.STEPS", 8)
    monkeypatch.setattr("rocwise.dask._outline.GROWTH", 3)
    monkeypatch.setattr("rocwise.dask._outline.TAIL_STEPS", 2)


@pytest.mark.usefixtures("thinning")
@pytest.mark.parametrize(("source", "design"), [*product((streamed, partitioned), DESIGNS)])
def test_sources(source, design):
    if needs_rows(source, design):
        with pytest.raises(rw.InputError, match=r"[Ss]trata need the rows"):
            source(design)
        return
    evaluation = source(design)
    for name in NAMES:
        if source is partitioned and name in NEED_THE_TABLE:
            with pytest.raises(rw.InputError, match="whole count table"):
                numbers(evaluation, name)
            continue
        found, expected = numbers(evaluation, name), numbers(plain(design), name)
        assert found[0] == pytest.approx(expected[0], rel=1e-12), name
        assert found == pytest.approx(expected, rel=1e-9), name
    if source is streamed:
        with pytest.raises(rw.InputError, match="Grouping needs the rows"):
            evaluation.by(GROUP)
    else:
        found, expected = (row_of(ev.by(GROUP), "auc", 1) for ev in (evaluation, plain(design)))
        assert found == pytest.approx(expected, rel=1e-9)


@pytest.mark.parametrize("source", [streamed, partitioned])
def test_tests_without_rows(source):
    evaluation, other = source(()), rw.binary(TRUTH, OTHER)
    for name in NAMES:
        if source is partitioned and name in NEED_THE_TABLE:
            continue
        own, expected, second = (
            take_measure(ev, name, CUT) for ev in (evaluation, plain(()), other)
        )
        found, expected = (rw.compare(each, second, paired=False) for each in (own, expected))
        assert (found.low, found.high) == pytest.approx((expected.low, expected.high), abs=1e-9)
        with pytest.raises(rw.InputError, match="needs the rows"):
            rw.compare(own, second, paired=True)
        if source is partitioned and name not in RATES:
            with pytest.raises(rw.InputError, match="whole count table"):
                own.ci(method="percentile")


@pytest.mark.parametrize("design", DESIGNS)
def test_collections_of_the_same_rows(design):
    data = design_of(design)
    collections = (
        rw.models(TRUTH, {"other": OTHER, "own": SCORES}, **data),
        rw.multiclass(TRUTH.astype(int), np.column_stack((1 - SCORES, SCORES)), **data),
        rw.multilabel(np.column_stack((GROUP, TRUTH)), np.column_stack((OTHER, SCORES)), **data),
    )
    for name, collection in product(NAMES, collections):
        assert row_of(collection, name, 1) == pytest.approx(numbers(plain(design), name)), name
    for collection in collections:
        assert collection.table("tp", threshold=CUT, ci=True)["tp"][1] == plain(design).at(CUT).tp


@pytest.mark.parametrize("design", [(), ("sample_weight", "frequency", "cluster")])
def test_ignored_rows_and_masked_cells(design):
    rows, data = GROUP == 1, design_of(design)
    marked = np.where(rows, TRUTH, -1)
    alone = rw.binary(TRUTH[rows], SCORES[rows], **design_of(design, rows))
    table = {"y": marked, "all": TRUTH, "p": SCORES, **data}
    named = {"data": table, "ignore": -1, **{name: name for name in data}}
    collections = (
        rw.models("y", {"other": OTHER, "own": "p"}, **named),
        rw.multilabel(["all", "y"], {"all": OTHER, "y": "p"}, **named),
    )
    for name, collection in product(NAMES, collections):
        assert row_of(collection, name, 1) == pytest.approx(numbers(alone, name)), name


@pytest.mark.parametrize("design", DESIGNS)
def test_groups(design):
    rows = GROUP == 1
    alone = rw.binary(TRUTH[rows], SCORES[rows], **design_of(design, rows))
    groups = plain(design).by(GROUP)
    of_models = rw.models(TRUTH, {"other": OTHER, "own": SCORES}, **design_of(design)).by(GROUP)
    for name in NAMES:
        # A group of a stratified sample is a domain of the whole, whose own sizes are random.
        expected = numbers(groups[1] if "strata" in design else alone, name)
        assert expected[0] == pytest.approx(numbers(alone, name)[0], rel=1e-12), name
        assert row_of(groups, name, 1) == pytest.approx(expected), name
        assert row_of(of_models, name, 3) == pytest.approx(expected), name


@pytest.mark.parametrize("design", [(), tuple(COLUMNS)])
def test_readers_and_pooled_groups(design):
    """Readers who agree in all are worth one, and a pooled value lies among those of its groups."""
    ratings = {"own": dict.fromkeys("ab", SCORES), "other": dict.fromkeys("ab", OTHER)}
    study, groups = rw.readers(TRUTH, ratings, **design_of(design)), plain(design).by(GROUP)
    pair = [panel["a"] for panel in study.values()]
    for name in NAMES:
        own, other = (take_measure(ev, name, CUT) for ev in pair)
        options = {"method": "bootstrap", "n_resamples": 30}
        found = study.compare("own", "other", name, threshold=CUT, **options)
        expected = rw.compare(own, other, **options)
        assert (found.low, found.high) == pytest.approx((expected.low, expected.high)), name
        if statistic_of(own).smooth:  # The others would take 2,000 resamples each.
            mean = study["own"].mean(name, threshold=CUT)
            assert mean.standard_error == pytest.approx(own.standard_error), name
        if statistic_of(own).smooth and name not in ("ici", "ece"):  # Those are refused.
            least, most = np.sort(groups.table(name, threshold=CUT)[name])
            pooled = groups.pooled(name, threshold=CUT)
            assert pooled.ci().low < least <= pooled <= most < pooled.ci().high, name


@pytest.mark.parametrize("design", DESIGNS)
def test_paired_tests_and_the_bootstrap(design):
    data = design_of(design)
    models, other = (
        rw.models(TRUTH, {"own": SCORES, "other": OTHER}, **data),
        rw.binary(TRUTH, OTHER, **data),
    )
    for name in NAMES:
        own, second = (take_measure(ev, name, CUT) for ev in (plain(design), other))
        found = models.compare(name, threshold=CUT, n_resamples=60)["own", "other"]
        assert found == rw.compare(own, second, paired=True, n_resamples=60), name
        assert found.low <= found.difference <= found.high, name
        (low, high), default = own.ci(method="percentile", n_resamples=200), own.ci()
        assert 0.6 < (high - low) / (default.high - default.low) < 1.4, name


@pytest.mark.parametrize("design", [DESIGNS[0], DESIGNS[-1]])
def test_censoring(design):
    """Every row is censored at 0.5 or not at all, so a weight is the same for all that are left."""
    data, stays = design_of(design), np.arange(SIZE) % 3 > 0
    time = np.where(stays, np.where(TRUTH, 1, 3), 0.5)
    ev = rw.survival(time, TRUTH & stays, SCORES, **data).at_time(2)
    left = rw.binary(TRUTH[stays], SCORES[stays], **design_of(design, stays))
    groups = ev.by(GROUP)
    for name in NAMES:
        found = numbers(ev, name)
        if "flagged" not in name or name == "flagged_share":  # Counts are of the whole cohort.
            expected = numbers(left, name)
            assert found[0] == pytest.approx(expected[0], rel=1e-9), name
            assert found[2] - found[1] == pytest.approx(expected[2] - expected[1], rel=0.1), name
        assert row_of(groups, name, 1) == pytest.approx(numbers(groups[1], name)), name


@pytest.mark.parametrize(("design", "average"), [*product(DESIGNS, ("macro", "weighted", "micro"))])
def test_one_label_has_the_binary_interval(design, average):
    one = rw.multilabel(TRUTH[:, None], SCORES[:, None], **design_of(design))
    for name in ("auc", "average_precision"):
        estimate = getattr(one, name)(average)
        assert [estimate, *estimate.ci()] == pytest.approx(numbers(plain(design), name))
