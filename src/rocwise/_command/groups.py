"""The part of a report that `--by` adds."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from rocwise._command.loading import Dataset
from rocwise._command.results import Results
from rocwise._evaluations.display import Summary, Table
from rocwise._evaluations.groups import Groups
from rocwise._evaluations.measures import NO_THRESHOLD

# Intervals take an evaluation of each group, and no one reads thousands of them.
MOST_GROUPS_WITH_INTERVALS = 1000
AT_THE_CUT = ("flagged", "sensitivity", "specificity", "ppv")


def add_groups(
    results: Results,
    dataset: Dataset,
    column: str,
    evaluations: Mapping[str, Any],
    records: list[dict[str, Any]],
    thresholds: Mapping[str, Any] | None = None,
) -> tuple[Groups | None, Table, list[str]]:
    """Evaluate each model within groups, and at its one threshold if it has any.

    Returns the groups if there is one model, a table of all the results, and their notes.
    """
    tables, notes = [], []
    for (name, evaluation), record in zip(evaluations.items(), records, strict=True):
        groups: Groups = evaluation.by(dataset.column(column))
        table = groups.table(ci=len(groups) <= MOST_GROUPS_WITH_INTERVALS, level=results.level)
        title = f"{name} by {column}"
        threshold = NO_THRESHOLD if thresholds is None else thresholds[name]
        if threshold is not NO_THRESHOLD:
            reason = {"reason": table.pop("reason")} if "reason" in table else {}
            table = Table(table | groups.table(*AT_THE_CUT, threshold=threshold) | reason)
            title += f", with rates at {evaluation.at(threshold).rule}"
        record["groups"] = table
        results.summaries.append(table._summary()._replace(title=title))
        if len(groups) == 2:
            gap = record["gap"] = groups.compare(*groups, level=results.level)
            results.summaries.append(
                Summary("", notes=[f"{' minus '.join(map(str, groups))}: {gap}"])
            )
        tables.append(Table({"model": [name] * len(groups), **table}))
        notes += groups.notes
    return groups if len(tables) == 1 else None, _stacked(tables), notes


def _stacked(tables: list[Table]) -> Table:
    names = dict.fromkeys(name for table in tables for name in table)
    return Table(
        {
            name: np.concatenate([table.get(name, [""] * len(table["model"])) for table in tables])
            for name in names
        }
    )
