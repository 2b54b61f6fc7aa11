"""The best cut of a table in ranges."""

from functools import partial

import numpy as np

from rocwise._kernels.jit import Array
from rocwise._sources.source import MOST_TIES
from rocwise._tables.objective import Objective
from rocwise._tables.search import Leaders, choose, scan_sample
from rocwise.dask._sample import ThinTrace, View


def with_best_cuts(sample: ThinTrace, objective: Objective) -> ThinTrace:
    """Search every range, and add the winners to the outline, where the usual search finds them."""

    def scan(objective: Objective) -> list[Leaders]:
        answers = sample.ask(partial(_own_leaders, objective), description="Searching the cuts")
        return [part for parts in answers for part in parts]

    winners = choose(objective, scan).cuts[: MOST_TIES + 1]
    wanted = np.append(winners, winners + 1)  # The next score ends the gap.
    columns = sample.context.outline.cuts.searchsorted(wanted) - 1
    return sample.refined(partial(_places_of, wanted), sample.ranges_of(columns))


def _own_leaders(objective: Objective, view: View) -> list[Leaders]:
    """The leaders among this range's cuts. Where another range's cut leads, that one reports it."""
    # The cut between two ranges belongs to the earlier, and flagging nobody to the first.
    first = view.own.start + 1 if view.own.start else 0
    found = []
    for cuts, merits, counts, slack in scan_sample(view.sample, objective.goal)(objective):
        own = np.flatnonzero((first <= cuts) & (cuts <= view.own.stop))[: MOST_TIES + 1]
        found.append(Leaders(view.cuts[cuts[own]], merits[own], counts[:, own], slack))
    return found


def _places_of(cuts: Array, view: View) -> Array:
    return view.cuts.searchsorted(cuts)
