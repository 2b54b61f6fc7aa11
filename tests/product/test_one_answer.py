"""The same rows give the same answer by every way in. The answer is worked out without rocwise."""

import json
from fractions import Fraction
from typing import NamedTuple

import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pytest
from click.testing import CliRunner
from sklearn.metrics import average_precision_score, roc_auc_score

import rocwise as rw
import rocwise.dask
from rocwise._command.main import app

SIZE = 90
# Their lengths have no common factor, so that successive seeds combine them differently.
DTYPES = ["float32", "float64", "int64", "float32", "Float32", "int16", "float16"]
LABELS = [(0, 1), ("healthy", "sick"), (False, True), (2, 1), ("no", "yes")]
WEIGHTS = [{}, {"sample_weight": "w"}, {"frequency": "n"}, {"sample_weight": "w", "frequency": "n"}]
DECIMALS = [1, 2, 9]
FLAGS = {"sample_weight": "--weight", "frequency": "--frequency"}
WRITERS = {
    "csv": lambda rows, path: rows.to_csv(path, index=False),
    "tsv.gz": lambda rows, path: rows.to_csv(path, index=False, sep="\t"),
    "jsonl": lambda rows, path: rows.to_json(path, orient="records", lines=True),
    "json": lambda rows, path: rows.to_json(path, orient="records"),
    "xlsx": lambda rows, path: rows.to_excel(path, index=False),
    "parquet": lambda rows, path: rows.to_parquet(path, index=False),
}


class Answer(NamedTuple):
    rows: int
    dropped: int
    auc: float
    average_precision: float
    at_threshold: list  # TP and FP
    at_best: list


class Case:
    """Seeded rows, with ties, and for some seeds with weights and missing values."""

    def __init__(self, seed):
        generator, dtype = np.random.default_rng(seed), DTYPES[seed % len(DTYPES)]
        labels, self.weights = LABELS[seed % len(LABELS)], WEIGHTS[seed % len(WEIGHTS)]
        self.direction, self.sign = ("lower", -1) if seed % 6 > 3 else ("higher", 1)
        self.options = {"positive": labels[1], "direction": self.direction, "missing": "drop"}
        truth = generator.random(SIZE) < 0.4
        scores = (generator.normal(size=SIZE) + self.sign * truth).round(DECIMALS[seed % 3])
        self.rows = pd.DataFrame(
            {
                "id": np.arange(SIZE),
                "y": [labels[each] for each in truth.tolist()],
                "p": pd.Series((scores * 10).round() if "int" in dtype else scores).astype(dtype),
                "w": generator.integers(0, 40, SIZE) / 8,
                "n": generator.integers(1, 4, SIZE),
            }
        )
        # As a person or a text file writes the scores: 0.7 for the float32 0.699999988.
        written = [float(str(score)) for score in self.rows.p.to_numpy()]
        self.written = self.rows.assign(p=written)
        self.threshold = sorted(written)[SIZE // 2]
        if generator.random() < 0.6:
            for name in ("y", "w", "n") if "int" in dtype else ("y", "p", "w", "n"):
                gaps = generator.random(SIZE) < 0.04
                for rows in (self.rows, self.written):
                    rows[name] = rows[name].mask(gaps)
        self._work_out()

    def _work_out(self):
        rows = self.written.dropna(subset=["y", "p", *self.weights.values()])
        weight = rows[list(self.weights.values())].prod(axis=1) if self.weights else rows.id * 0 + 1
        dropped, rows, weight = SIZE - len(rows), rows[weight > 0], weight[weight > 0].to_numpy()
        truth, scores = (rows.y == self.options["positive"]).to_numpy(), self.sign * rows.p.values

        def counts(cut):
            return [weight[own & (scores >= cut)].sum().item() for own in (truth, ~truth)]

        def youden(cut):
            tp, fp, positives, negatives = map(Fraction, counts(cut) + counts(-np.inf))
            return tp / positives - fp / negatives, cut

        self.best = max(scores, key=youden)
        self.answer = Answer(
            rows.n.sum() if "frequency" in self.weights else len(rows),
            dropped,
            pytest.approx(roc_auc_score(truth, scores, sample_weight=weight), abs=1e-12),
            pytest.approx(average_precision_score(truth, scores, sample_weight=weight), abs=1e-12),
            counts(self.sign * self.threshold),
            counts(self.best),
        )

    def columns(self, frame, form=lambda column: column):
        weights = {argument: form(frame[name]) for argument, name in self.weights.items()}
        return (form(frame.y), form(frame.p)), weights

    def check(self, evaluation):
        cutoff = evaluation.best()
        own, best = evaluation.at(self.threshold), evaluation.at(cutoff)
        areas = float(evaluation.auc()), float(evaluation.average_precision())
        counts = [own.tp, own.fp], [best.tp, best.fp]
        assert Answer(evaluation.n_rows, evaluation.dropped, *areas, *counts) == self.answer
        self.check_flags(cutoff)

    def check_flags(self, cutoff):
        stored, written = self.rows.p.dropna(), self.written.p.dropna()
        # Nothing could tell that a widened float16 is the number that a text file wrote for it.
        widened = [] if stored.dtype == "float16" else [stored.astype("float64")]
        for scores in (stored, written, *widened):
            assert list(cutoff.predict(scores)) == list(self.sign * written >= self.best)

    def write(self, folder, kind, files=1):
        folder.mkdir()
        rows = self.rows if kind == "parquet" else self.written
        if files > 1:  # Some files then hold one class.
            rows = rows.sort_values("y", kind="stable")
        for number, part in enumerate(np.array_split(np.arange(SIZE), files)):
            WRITERS[kind](rows.iloc[part], folder / f"{number}.{kind}")
        return folder / f"*.{kind}"

    def run(self, command, source, *more):
        words = [word for name, column in self.weights.items() for word in (FLAGS[name], column)]
        words += [word for name, value in self.options.items() for word in (f"--{name}", value)]
        return json.loads(
            run(command, source, "--truth", "y", "--score", "p", "--json", *words, *more)
        )

    def check_command(self, source, *more):
        found = self.run("report", source, f"--threshold={self.threshold}", *more)
        [model] = found["models"]
        areas = (model[name]["value"] for name in ("auc", "average_precision"))
        counts = (
            [cut["tp"], cut["fp"]] for cut in (model["at_threshold"], model["youden"]["in_sample"])
        )
        assert Answer(found["rows"], found["dropped"], *areas, *counts) == self.answer


def run(*words):
    result = CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


@pytest.fixture(scope="module", params=range(7), ids="seed {}".format)
def case(request):
    return Case(request.param)


def test_python_and_an_accumulator(case, tmp_path):
    columns, weights = case.columns(case.rows)
    case.check(rw.binary(*columns, **weights, **case.options))
    first, second = rw.Accumulator(**case.options), rw.Accumulator(**case.options)
    for stream, span in ((first, slice(7)), (second, slice(7, 60)), (first, slice(60, None))):
        columns, weights = case.columns(case.rows[span])
        stream.update(*columns, **weights)
    first.merge(second).save(tmp_path / "counts.npz")
    case.check(first.result())
    case.check(rw.Accumulator.load(tmp_path / "counts.npz").result())


@pytest.mark.parametrize("kind", WRITERS)
def test_the_command_in_memory_and_out_of_core(case, kind, tmp_path):
    source = case.write(tmp_path / "rows", kind, files=3)
    case.check_command(source)
    case.check_command(source, "--out-of-core")


@pytest.mark.filterwarnings("ignore:Dask currently has limited support")
def test_dask_after_a_merge(case):
    truths, scores = case.rows[["id", "y", "n"]], case.rows[["id", "p", "w"]][::-1]
    truths, scores = (dd.from_pandas(half, 2, sort=False) for half in (truths, scores))
    merged = truths.merge(scores, on="id")
    case.check(rocwise.dask.binary(merged, "y", "p", **case.weights, **case.options, range_size=16))
    for form in (lambda series: series, lambda series: series.values):
        columns, weights = case.columns(merged, form)
        case.check(rocwise.dask.binary(*columns, **weights, **case.options))


@pytest.mark.parametrize("chosen_on", ["csv", "parquet"])
def test_a_saved_cutoff(case, chosen_on, tmp_path):
    sources = {kind: case.write(tmp_path / kind, kind) for kind in ("csv", "parquet")}
    saved, flagged = tmp_path / "cutoff.json", tmp_path / "flagged.csv"
    more = ["--out-of-core"] if chosen_on == "parquet" else []
    case.run("threshold", sources[chosen_on], "--save", saved, *more)
    case.check_flags(rw.load_cutoff(saved))
    for source in sources.values():
        run("apply", saved, source, "--output", flagged, "--name", "flag", "--missing", "empty")
        expected = case.sign * case.written.p.dropna() >= case.best
        assert list(pd.read_csv(flagged).flag.dropna().astype(bool)) == list(expected)


@pytest.mark.parametrize("spelling", ["site {}".format, int], ids=["text", "numbers"])
def test_a_seed_draws_the_same_clusters_whatever_holds_them(spelling, tmp_path):
    rng = np.random.default_rng(0)
    labels, codes = (
        [spelling(number) for number in rng.permutation(16)],
        rng.integers(16, size=5000),
    )
    y = rng.random(len(codes)) < 0.3
    rows = pd.DataFrame(
        {"y": y, "p": rng.random(len(y)) + y / 2, "site": [labels[code] for code in codes]}
    )
    rows["region"] = [labels[code % 3] for code in codes]

    def validated(hold):
        design = {"cluster": hold(rows["site"]), "strata": hold(rows["region"])}
        return rw.binary(y, rows["p"], **design).best().validate().value

    holders = (
        pd.Series.tolist,
        lambda column: column,
        lambda column: np.array([labels[labels.index(each)] for each in column], object),
        lambda column: pd.Categorical(column, [each for each in labels if each in set(column)]),
        lambda column: pl.Series(column.tolist()),
    )
    rows.to_csv(path := tmp_path / "rows.csv", index=False)
    words = f"threshold {path} --truth y --score p --cluster site --strata region --json"
    printed = json.loads(CliRunner().invoke(app, words.split()).stdout)
    assert {*map(validated, holders)} == {printed["out_of_sample"]["goal_value"]}
