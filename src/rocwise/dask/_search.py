"""The best cut of a table in ranges."""

from functools import partial
from typing import Any, NoReturn

import numpy as np

from rocwise._core.objective import Objective
from rocwise._core.search import Leaders, choose, scan_sample
from rocwise._evaluations.cutoff import Cutoff, best_cutoff
from rocwise._evaluations.goals import objective_of
from rocwise._kernels.jit import Array
from rocwise.dask._sample import ThinSample, View, refuse

# Rows whose classes alternate can tie at every other cut, which no client should have to hold.
MOST_TIES = 1000


class LargeCutoff(Cutoff):
    """A cutoff that was chosen exactly, but cannot be chosen again in resamples."""

    def _choose_again(self, *_: Any, **__: Any) -> NoReturn:
        refuse(
            "Choosing again in resamples", "Try the rule on other rows with ev.at(cut.threshold)."
        )


def best_of_ranges(sample: ThinSample, name: str | None, *options: Any) -> Cutoff:
    """Search every range, then add the winners to the outline and let it name the cutoff."""

    def scan(objective: Objective) -> list[Leaders]:
        answers = sample.ask(partial(_own_leaders, objective), description="Searching the cuts")
        return [part for parts in answers for part in parts]

    winners = choose(objective_of(sample, *options), scan).cuts[: MOST_TIES + 1]
    wanted = np.append(winners, winners + 1)  # The next score ends the gap.
    columns = sample.context.outline.cuts.searchsorted(wanted) - 1
    refined = sample.refined(partial(_places_of, wanted), sample.ranges_of(columns))
    cutoff = best_cutoff(refined, name, *options)
    # Without its search, no figure or report can take the outline for the whole table.
    cutoff.__class__, cutoff.ties, cutoff._search = LargeCutoff, cutoff.ties[:MOST_TIES], None
    return cutoff


def _own_leaders(objective: Objective, view: View) -> list[Leaders]:
    """The leaders among this range's cuts. Where another range's cut leads, that one reports it."""
    first, found = view.own.start + bool(view.own.start), []
    for cuts, merits, counts, slack in scan_sample(view.sample, objective.goal)(objective):
        own = np.flatnonzero((first <= cuts) & (cuts <= view.own.stop))[: MOST_TIES + 1]
        found.append(Leaders(view.outline.cuts[cuts[own]], merits[own], counts[:, own], slack))
    return found


def _places_of(cuts: Array, view: View) -> Array:
    return view.outline.cuts.searchsorted(cuts)
