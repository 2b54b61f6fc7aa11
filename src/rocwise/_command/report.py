"""`rocwise report`"""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import rocwise
from rocwise._command.compare import add_comparisons
from rocwise._command.cuts import ChosenCut, Cut, side_by_side
from rocwise._command.groups import add_groups
from rocwise._command.loading import Dataset
from rocwise._command.options import Report
from rocwise._command.outputs import check_suffixes, write_plot, write_table
from rocwise._command.overview import add_notes, add_rows
from rocwise._command.parsing import typed_number
from rocwise._command.results import Results
from rocwise._core.errors import InputError
from rocwise._evaluations.display import Summary, Table

AREAS = {"auc": "AUC", "average_precision": "average precision"}


class Subject(NamedTuple):
    """What was evaluated, for the files that the user may ask for."""

    evaluation: Any
    table: Callable[[], Table]
    groups: Any = None
    threshold: float | None = None


def run(request: Report) -> None:
    check_suffixes(request.plot, request.table)
    _check_kind(request)
    results = Results(request.level)
    dataset = Dataset("report", request.data, request.html, request.plot, request.table)
    kind = _classes if request.multiclass else _regression if request.regression else _two_classes
    with dataset.explaining():
        subject = kind(request, dataset, results)
        write_plot(request.plot, subject.groups or subject.evaluation, dataset, request.level)
        write_table(request.table, subject.table, dataset)
        if request.html:
            rocwise.report(
                subject.evaluation,
                request.html,
                groups=dataset.column(request.by),
                level=request.level,
                inputs=dataset.paths,
                threshold=subject.threshold,
            )
    results.print(as_json=request.json)


def _check_kind(request: Report) -> None:
    data = request.data
    if request.scores_are and not request.multiclass:
        raise InputError("--scores-are describes a score for each class. Add --multiclass.")
    clashes = {
        "--regression": request.multiclass and request.regression,
        "--direction": request.multiclass and data.direction,
        "--positive": data.positive,
        "--threshold": request.threshold,
        "--out-of-core or --scheduler": request.scale,
    }
    kind = "--multiclass" if request.multiclass else "--regression" if request.regression else ""
    for option, given in clashes.items():
        if kind and given:
            raise InputError(f"{option} does not go with {kind}. Leave one of them out.")


def _grouping(request: Report) -> dict[str, str]:
    return {request.by: "identifier"} if request.by else {}


def _two_classes(request: Report, dataset: Dataset, results: Results) -> Subject:
    typed = request.threshold
    threshold = None if typed is None else typed_number("--threshold", typed)
    models = dataset.models(request.scale, _grouping(request))
    add_rows(results, dataset, models._first)
    best: list[Cut] = []
    own: list[Cut] = []
    records = results.record["models"] = []
    for name, evaluation in models.items():
        best.append(ChosenCut(results, evaluation.best()))
        areas = {area: results.measured(getattr(evaluation, area)()) for area in AREAS}
        results.summaries.append(Summary(name, [areas[area].row(AREAS[area]) for area in AREAS]))
        records.append({"name": name, **areas, "youden": best[-1].record()})
        if threshold is not None:
            own.append(Cut(results, evaluation.at(threshold), threshold))
            records[-1]["at_threshold"] = own[-1].record()
    notes = models.notes
    if len(models) > 1 and request.scale:
        notes.append("A paired test needs the rows in memory, so the models are not compared.")
    elif len(models) > 1:
        add_comparisons(results, models.compare(level=request.level))
    results.summaries += side_by_side("Best cut by Youden's J", best)
    results.summaries += side_by_side("Your cut", own) if own else []

    evaluation = models if len(models) > 1 else models._first
    subject = Subject(evaluation, partial(models.table, *AREAS, ci=True, level=request.level))
    if request.by:
        cuts = {name: cut.threshold for name, cut in zip(models, own or best, strict=True)}
        groups, table, remarks = add_groups(results, dataset, request.by, models, records, cuts)
        subject, notes = Subject(evaluation, lambda: table, groups), notes + remarks
    add_notes(results, notes)
    return subject._replace(threshold=threshold)


def _classes(request: Report, dataset: Dataset, results: Results) -> Subject:
    predicted = len(dataset.scores) == 1
    table = dataset.read("class", "class" if predicted else "number", _grouping(request))
    columns = {name: table[name] for name in dataset.scores}
    given = dataset.spelled_as_truth(dataset.scores[0]) if predicted else columns
    evaluation = rocwise.multiclass(
        table[dataset.truth], given, scores=request.scores_are, **dataset.sampling(table)
    )
    evaluation._rows.dropped = table.dropped
    confusion, rates = evaluation.confusion, ("precision", "recall", "specificity", "f1")
    estimates = {name: confusion.rate(name) for name in ("accuracy", "balanced_accuracy", "mcc")}
    by_class = confusion.table(*rates)
    if not predicted:
        estimates = {
            "auc": evaluation.auc(),
            "hand_till": evaluation.auc("ovo"),
            "average_precision": evaluation.average_precision(),
            **estimates,
        }
        by_class = Table(evaluation.table("auc", ci=True, level=request.level) | by_class)
    title = f"{dataset.title}: {evaluation.n_rows:,} rows of {len(evaluation):,} classes"
    record = _add_estimates(results, title, ", ".join(dataset.scores), estimates)
    record |= {"per_class": by_class, "confusion": confusion.matrix}
    results.record["classes"] = [str(label) for label in evaluation.classes]
    shown = Table({name: v for name, v in by_class.items() if name not in ("tp", "fp", "fn", "tn")})
    results.summaries += [
        shown._summary()._replace(title="Each class against the rest"),
        confusion._summary()._replace(notes=()),
    ]
    return _finish(request, dataset, results, {record["name"]: evaluation}, by_class)


def _regression(request: Report, dataset: Dataset, results: Results) -> Subject:
    if len(dataset.scores) > 1 and (request.html or request.plot):
        raise InputError("--html and --plot show one regression. Give --score once.")
    table = dataset.read("number", "number", _grouping(request))
    evaluations, overview = {}, Table()
    results.summaries.append(
        Summary(f"{dataset.title}: {table.rows:,} rows, outcome {dataset.truth!r}")
    )
    for name, direction in zip(dataset.scores, dataset.directions, strict=True):
        columns = table[dataset.truth], table[name]
        evaluation = evaluations[name] = rocwise.regression(
            *columns, direction, **dataset.sampling(table)
        )
        evaluation.name, evaluation._rows.dropped = name, table.dropped
        estimates = {"concordance": evaluation.concordance(), "cpa": evaluation.cpa()}
        _add_estimates(results, name, name, estimates)
        for column, value in {"model": name, **estimates}.items():
            overview.setdefault(column, []).append(value)
    return _finish(request, dataset, results, evaluations, overview)


def _add_estimates(
    results: Results, title: str, name: str, estimates: dict[str, Any]
) -> dict[str, Any]:
    measured = {key: results.measured(estimate) for key, estimate in estimates.items()}
    results.summaries.append(
        Summary(title, [measured[k].row(e.name) for k, e in estimates.items()])
    )
    results.record.setdefault("models", []).append({"name": name, **measured})
    return results.record["models"][-1]


def _finish(
    request: Report, dataset: Dataset, results: Results, evaluations: dict[str, Any], table: Table
) -> Subject:
    first, groups = next(iter(evaluations.values())), None
    results.record = {"rows": first.n_rows, "dropped": first.dropped, **results.record}
    notes = [note for evaluation in evaluations.values() for note in evaluation.notes]
    if request.by:
        records = results.record["models"]
        groups, table, remarks = add_groups(results, dataset, request.by, evaluations, records)
        notes += remarks
    add_notes(results, notes)
    return Subject(first, lambda: table, groups)
