"""Each group's rates at the explorer's cut."""

import json
from itertools import islice
from typing import Any

from rocwise._analysis.groups import GroupAnalysis
from rocwise._analysis.sweep import Sweep
from rocwise._inference.intervals.picking import simultaneous_level
from rocwise._report.choice import RATE_NAMES
from rocwise._report.content import Cell, Explorer, Live, Page, Ranged, Sheet
from rocwise._report.lookups import rate_columns, unpacked
from rocwise._report.views import shortened

RATES = ("flagged_share", "sensitivity", "specificity", "ppv")
# The bytes that the data of one explorer may reach, or of several twice that; and a row's.
ROOM, ROW_BYTES = 1_100_000, 100


def rates_by_group(page: Page, groups: GroupAnalysis, labels: list[Any]) -> Sheet:
    """The table, whose cells at other cuts go into the data of the page's explorers."""
    among, caption = shortened(groups, len(labels), "rate")
    level, sweeps = simultaneous_level(groups.level, among), len(page.explorers) * len(labels)
    used = sum(len(json.dumps(each.data, separators=(",", ":"))) for each in page.explorers)
    room = (ROOM * min(len(page.explorers), 2) - used) // (ROW_BYTES * sweeps)
    for explorer in page.explorers:
        explorer.data["groups"] = _at_stops(explorer, labels, level, sweeps, room)
    lead = page.explorers[0]
    start = lead.data["groups"]["positions"].index(lead.data["start"])
    cells = (
        Ranged(Live(f"group_{at}", value), Live(f"group_{at}_limits", limits and f"({limits})"))
        for at, column in enumerate(lead.data["groups"]["columns"])
        for value, limits in [unpacked(column, start)]
    )
    rows: list[list[Cell]] = [[str(label), *islice(cells, len(RATES))] for label in labels]
    caption += " They take the cut as fixed, and so flatter one that was chosen on these rows."
    if any(len(each.data["groups"]["positions"]) < len(each.stops.cuts) for each in page.explorers):
        caption += " This page has no room for every cut, but holds those of the buttons."
    header, rule = (
        ["Group", *(RATE_NAMES[name] for name in RATES)],
        Live("groups_rule", lead.start["rule"]),
    )
    return Sheet("Rates of each group at", header, rows, caption, rule=rule)


def _at_stops(
    explorer: Explorer, labels: list[Any], level: float, sweeps: int, room: int
) -> dict[str, list[Any]]:
    """At every stop if there is room; or else at the cheapest cuts, or at least the named ones."""
    stops, named = explorer.stops, {*explorer.stops.named.values()}
    choices = range(len(stops.cuts)), named.union(stops.corners)
    places = sorted(next((each for each in choices if len(each) <= room), named))
    thresholds, wanted = [stops.last[at] for at in places], [places.index(at) for at in named]
    groups = explorer.analysis.groups
    assert groups is not None
    each = (Sweep(groups.evaluation[label], level, thresholds, wanted, sweeps) for label in labels)
    columns = [column for sweep in each for column in rate_columns(sweep, *RATES).values()]
    return {"positions": places, "columns": columns}
