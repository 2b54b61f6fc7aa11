"""`rocwise threshold`"""

from typing import Any

from rocwise._command.cuts import RATES, ChosenCut
from rocwise._command.loading import Dataset
from rocwise._command.options import Choose
from rocwise._command.outputs import check_suffixes, write_plot, write_table
from rocwise._command.overview import add_notes, add_rows
from rocwise._command.parsing import as_number, assignments, typed_number
from rocwise._command.results import Results
from rocwise._core.errors import InputError, check_choice
from rocwise._core.text import count_text, number_text, score_text
from rocwise._evaluations.binary import COUNTS
from rocwise._evaluations.display import Summary
from rocwise._evaluations.goals import cost


def run(request: Choose) -> None:
    check_suffixes(request.plot, request.table)
    results = Results(request.level)
    dataset = Dataset("threshold", request.data, request.save, request.plot, request.table)
    if len(dataset.scores) > 1:
        raise InputError("A threshold belongs to one score. Give --score once.")
    at_least = _constraints("--at-least", request.at_least, "sensitivity=0.9")
    at_most = _constraints("--at-most", request.at_most, "flagged=500")
    prices = _prices(request)
    columns = {price: "number" for price in prices.values() if isinstance(price, str)}

    with dataset.explaining():
        models = dataset.models(request.scale, columns)
        evaluation, goal = models._first, request.goal or "youden"
        if dataset.table is not None:
            prices |= {cell: dataset.table[p] for cell, p in prices.items() if p in columns}
        cutoff = evaluation.best(
            cost(**prices) if prices else goal,
            at_least=at_least,
            at_most=at_most,
            confidence=request.confidence,
            prevalence=request.prevalence,
        )
        cut = ChosenCut(results, cutoff)
        add_rows(results, dataset, evaluation)
        results.record |= {"name": evaluation.name, **cut.record()}
        results.summaries += [*cut.summaries("Best cut"), Summary("", notes=_remarks(cut))]
        add_notes(results, models.notes)
        write_plot(request.plot, cutoff, dataset, request.level)
        write_table(
            request.table, lambda: evaluation.table(*RATES, prevalence=request.prevalence), dataset
        )
        if request.save:
            cutoff.save(request.save, dataset.paths)
    results.print(as_json=request.json)


def _constraints(option: str, typed: list[str] | None, example: str) -> dict[str, float] | None:
    values = assignments(option, typed, example)
    return {rate: typed_number(f"{option} {rate}", text) for rate, text in values.items()} or None


def _prices(request: Choose) -> dict[str, Any]:
    """Each cell's cost: a number, or the name of a column."""
    prices = assignments("--cost", request.cost, "fn=20 or fn=amount")
    if bool(prices) != (request.goal == "cost") and request.goal:
        raise InputError("Give either --goal with a rate, or costs as in --cost fp=1 --cost fn=20.")
    for cell in prices:
        check_choice("--cost", cell, COUNTS)
    return {cell: text if as_number(text) is None else float(text) for cell, text in prices.items()}


def _remarks(cut: ChosenCut) -> list[str]:
    cutoff, validation = cut.cutoff, cut.validation
    honest = "" if validation is None else f", {number_text(validation.value)} out of sample"
    flagged = cutoff.confusion.tp + cutoff.confusion.fp
    remarks = [
        f"Goal: {cutoff.goal}: {number_text(cutoff.value)} in sample{honest}.",
        f"It flags {count_text(flagged)} of {count_text(cutoff.confusion.matrix.sum())}.",
    ]
    if cutoff.threshold is not None:
        remarks[-1] += f" Any threshold in {cutoff._gap_text()} flags the same rows."
    if cutoff.ties:
        remarks.append(f"As good: {', '.join(map(score_text, cutoff.ties[:5]))}.")
    return remarks
