"""What every command on two classes says first and last: the rows, and the notes."""

from rocwise._command.loading import Dataset
from rocwise._command.results import Results
from rocwise._core.text import score_text
from rocwise._evaluations.binary import Binary
from rocwise._evaluations.display import Summary


def add_rows(results: Results, dataset: Dataset, first: Binary) -> None:
    data = dataset.data
    design = [
        f"{words} {column!r}"
        for words, column in (("weighted by", data.weight), ("clustered by", data.cluster))
        if column
    ]
    results.summaries.append(
        Summary(", ".join([f"{dataset.title}: {first._composition()}", *design]))
    )
    positive = first.positive
    results.record |= {
        "rows": first.n_rows,
        "dropped": first.dropped,
        "positive": score_text(positive) if isinstance(positive, float) else str(positive),
        "positives": first.n_positive,
        "negatives": first.n_negative,
    }


def add_notes(results: Results, notes: list[str]) -> None:
    notes = [
        note.replace("set direction to '", "use --direction '") for note in dict.fromkeys(notes)
    ]
    results.record["notes"] = notes
    if notes:
        results.summaries.append(Summary("Notes", notes=[f"- {note}" for note in notes]))
