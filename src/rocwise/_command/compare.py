"""`rocwise compare`"""

from typing import Any

from rocwise._command.loading import Dataset
from rocwise._command.options import Compare
from rocwise._command.outputs import check_suffixes, write_plot, write_table
from rocwise._command.overview import add_notes, add_rows
from rocwise._command.parsing import typed_number
from rocwise._command.results import Results
from rocwise._core.errors import InputError
from rocwise._evaluations.display import Summary, Table
from rocwise._evaluations.measures import NO_THRESHOLD, take_measure
from rocwise._evaluations.models import Comparisons
from rocwise._inference.compare import Comparison, compare

NOT_PASSED = 1
VERDICTS = {
    "pass": "{first} is shown to be no worse than {second}{by}.",
    "fail": "{first} is shown to be worse than {second}{by}.",
    "inconclusive": "these rows cannot show whether {first} is worse than {second}{by}.",
}


def run(request: Compare) -> int:
    check_suffixes(request.plot, request.table)
    results = Results(request.level)
    dataset = Dataset("compare", request.data, request.plot, request.table)
    if len(dataset.scores) < 2:
        raise InputError("There is nothing to compare. Give --score twice: the new, then the old.")
    directed = request.gate or request.margin or request.alternative != "two-sided"
    if directed and len(dataset.scores) > 2:
        raise InputError(
            "--gate, --margin and --alternative take two scores: the new, then the old."
        )
    typed, statistic = request.threshold, request.statistic.lower().replace("-", "_")
    threshold = NO_THRESHOLD if typed is None else typed_number("--threshold", typed)

    with dataset.explaining():
        models = dataset.models()
        add_rows(results, dataset, models._first)
        estimates = {name: take_measure(ev, statistic, threshold) for name, ev in models.items()}
        measured = {name: results.measured(estimate) for name, estimate in estimates.items()}
        results.record["models"] = [{"name": name, statistic: measured[name]} for name in models]
        title = estimates[dataset.scores[0]].name
        results.summaries.append(Summary(title, [measured[name].row(name) for name in models]))
        verdict = "pass"
        if len(models) == 2:
            first, second = estimates.values()
            test = compare(first, second, request.alternative, request.margin, level=request.level)
            table = _add_pair(results, test, *models, gate=request.gate)
            verdict = test.verdict if request.gate else verdict
        else:
            comparisons = models.compare(statistic, threshold=threshold, level=request.level)
            table = add_comparisons(results, comparisons)
        add_notes(results, models.notes)
        write_plot(request.plot, models, dataset, request.level)
        write_table(request.table, lambda: table, dataset)
    results.print(as_json=request.json)
    return 0 if verdict == "pass" else NOT_PASSED


def _add_pair(results: Results, test: Comparison, first: str, second: str, *, gate: bool) -> Table:
    record: dict[str, Any] = {"first": first, "second": second, **vars(test)}
    lines = [str(test)]
    if gate:
        by = f" by more than {test.margin:g}" if test.margin else ""
        reason = VERDICTS[test.verdict].format(first=first, second=second, by=by)
        lines.append(f"Gate: {test.verdict}: {reason}")
    else:
        del record["verdict"]
    results.record |= record
    results.summaries.append(Summary(f"{first} minus {second}", notes=lines))
    return Table({name: [value] for name, value in record.items()})


def add_comparisons(results: Results, comparisons: Comparisons) -> Table:
    """Every pair of models; with more than two, also adjusted and joint tests."""
    table = comparisons.table()
    results.record |= {"comparisons": table, "joint": comparisons.joint}
    (first, second), test = next(iter(comparisons.pairs.items()))
    alone = Summary(f"{first} minus {second}", notes=[str(test)])
    results.summaries.append(alone if len(comparisons.pairs) == 1 else comparisons._summary())
    return table
