"""Small inputs, and many small ones, where the cost of a call outweighs that of its rows."""

from operator import methodcaller

import data
import numpy as np
import pandas as pd
import polars as pl
import scors
from race import fastest, heading, race, report, row, timed

import rocwise as rw
from rocwise import metrics

SHAPES = "probabilities", "sorted", "mostly zeros", "spike and outliers", "float labels"


def _areas(rows, shape):
    """Our call and that of scors, for each area."""
    y, s = data.binary(rows, shape.replace("float labels", "probabilities"))
    w, truth = data.weights(rows), y.astype(float) if shape == "float labels" else y

    def flags():
        return y if truth is y else truth.astype(bool)

    yield lambda: rw.binary(truth, s).auc(), lambda: scors.roc_auc(flags(), s)
    yield (
        lambda: rw.binary(truth, s).average_precision(),
        lambda: scors.average_precision(flags(), s),
    )
    yield (
        lambda: rw.binary(truth, s, sample_weight=w).auc(),
        lambda: scors.roc_auc(flags(), s, weights=w),
    )
    yield (
        lambda: rw.binary(truth, s).auc(fpr=(0, 0.2), standardized=True),
        lambda: scors.roc_auc(flags(), s, max_fpr=0.2),
        0.02 if shape == "mostly zeros" else 1e-9,  # scors misplaces a bound within tied scores.
    )


def small(sizes=(100, 1000, 10_000)):
    """Small inputs: times faster than scors"""
    heading(small.__doc__, "Input", "AUC", "Average precision", "Weighted AUC", "Partial AUC")
    for rows in sizes:
        for shape in SHAPES[: 1 if rows == 100 else None]:
            jobs = _areas(rows, shape)
            races = [fastest(shape, ours, {"scors": peer}, *slack) for ours, peer, *slack in jobs]
            cells = (f"{theirs / own:.1f}x ({own * 1e6:.0f} µs)" for own, _, theirs in races)
            row(f"{rows:,} rows, {shape}", *cells)


def containers(sizes=(100, 1000, 10_000)):
    """Small inputs by other doors: times faster than scors, with the conversion that it needs"""
    heading(containers.__doc__, "Call", *(f"{rows:,} rows" for rows in sizes))
    for calls in zip(*map(_doors, sizes), strict=True):
        races = [fastest(label, ours, {"scors": peer}) for label, ours, peer in calls]
        row(calls[0][0], *(f"{theirs / own:.1f}x ({own * 1e6:.0f} µs)" for own, _, theirs in races))


def _doors(rows):
    (y, s), w = data.binary(rows), data.weights(rows)
    yield "`roc_auc_score`", lambda: metrics.roc_auc_score(y, s), lambda: scors.roc_auc(y, s)
    yield (
        "The same, weighted",
        lambda: metrics.roc_auc_score(y, s, sample_weight=w),
        lambda: scors.roc_auc(y, s, weights=w),
    )
    yield (
        "The same, partial",
        lambda: metrics.roc_auc_score(y, s, max_fpr=0.2),
        lambda: scors.roc_auc(y, s, max_fpr=0.2),
    )
    yield (
        "`average_precision_score`",
        lambda: metrics.average_precision_score(y, s),
        lambda: scors.average_precision(y, s),
    )
    for name, make in (("pandas", pd.Series), ("Polars", pl.Series), ("lists", np.ndarray.tolist)):
        given = make(y), make(s)
        convert = np.array if name == "lists" else methodcaller("to_numpy")
        yield (
            f"`binary().auc()` of {name}",
            lambda given=given: rw.binary(*given).auc(),
            lambda given=given, convert=convert: scors.roc_auc(*map(convert, given)),
        )


def markers(count=15_000, rows=300):
    """Many markers of few rows, against a loop over scors' AUC"""
    heading(markers.__doc__)
    y, _ = data.binary(rows)
    matrix = np.random.default_rng(5).normal(size=(count, rows)) + y / 2
    columns = {f"marker {number}": scores for number, scores in enumerate(matrix)}
    loop = {"scors loop": lambda: [scors.roc_auc(y, scores) for scores in matrix]}
    frames = pd.DataFrame(columns), pl.DataFrame(columns)
    for form, given in zip(("a dict", "pandas", "Polars"), (columns, *frames), strict=True):
        label = f"AUC of {count:,} markers on {rows} rows, from {form}"
        race(label, lambda: rw.models(y, given).table("auc")["auc"], loop)
    with_intervals = "The same with intervals, from a dict"
    race(with_intervals, lambda: rw.models(y, columns).table("auc", ci=True)["auc"], loop)


def groups(count=10_000, size=100):
    """10,000 groups of 100, against a loop over scors"""
    heading(groups.__doc__)
    y, s = data.binary(count * size)
    places = np.random.default_rng(4).permutation(len(y))
    codes, clusters = places // size, places // 4

    def loop(area):
        order = codes.argsort()
        parts = y[order].reshape(-1, size), s[order].reshape(-1, size)
        return [area(*one) for one in zip(*parts, strict=True)]

    def table(name, ci=False, **design):
        return rw.binary(y, s, **design).by(codes).table(name, ci=ci)[name]

    def best(work):
        return min(timed(work)[0] for _ in range(3))

    aucs = {"scors loop": lambda: loop(scors.roc_auc)}
    own, peer, theirs = fastest("AUC", lambda: table("auc"), aucs)
    report("AUC", own, peer, theirs)
    for label, name in (("KS", "ks"), ("Partial AUC", "auc@fpr=0.2")):
        report(label, best(lambda: table(name)), "its AUC", theirs)
    precisions = {"scors loop": lambda: loop(scors.average_precision)}
    name = "average_precision"
    race("Average precision with intervals", lambda: table(name, ci=True), precisions)
    for label, name in (("AUC", "auc"), ("Average precision", "average_precision")):
        plain = best(lambda: table(name, ci=True))
        clustered = best(lambda: table(name, ci=True, cluster=clusters))
        report(f"{label} with clustered intervals", clustered, "ours unclustered", plain)
