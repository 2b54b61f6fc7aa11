"""The goals that a cut can be chosen by: rates, the nearest corner, costs and users' functions."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass, replace
from typing import Any, SupportsFloat, TypeAlias

import numpy as np

from rocwise._common.errors import ByInterface, InputError, RowError, check_fraction
from rocwise._common.types import Column
from rocwise._data.intake import Intake
from rocwise._data.numbers import as_floats
from rocwise._inference.cuts.guarantee import guaranteed
from rocwise._kernels.jit import Array
from rocwise._results.cutoffs.goal_functions import function_goal
from rocwise._tables.cells import Cells
from rocwise._tables.objective import Goal, Objective, as_constraints
from rocwise._tables.rates import Rate, find_rate, fnr, fpr, reweighted

COUNTS = ("tp", "fp", "fn", "tn")
Price: TypeAlias = SupportsFloat | Column


@dataclass(frozen=True, eq=False)
class Cost:
    """What a row costs in each cell: one number, or one for each row. Make one with `cost`."""

    tp: Any
    fp: Any
    fn: Any
    tn: Any

    @property
    def by_row(self) -> dict[str, Any]:
        """The cells whose cost varies by row."""
        return {cell: each for cell, each in vars(self).items() if not isinstance(each, float)}

    def __repr__(self) -> str:
        parts = (
            f"{cell} by row" if cell in self.by_row else f"{cell}={each:.15g}"
            for cell, each in vars(self).items()
            if cell in self.by_row or each
        )
        return f"cost ({', '.join(parts)})"


def cost(*, tp: Price = 0, fp: Price = 0, fn: Price = 0, tn: Price = 0) -> Cost:
    """The goal of the lowest total cost.

    Parameters
    ----------
    tp, fp, fn, tn
        What a true positive, a false positive, a false negative and a true negative cost. Each is
        one number, or one for each row, such as the amount of each fraud; or the name of such a
        column in the evaluation's `data`. A benefit is a negative cost.

    Returns
    -------
    Cost
        A goal for `Binary.best`.

    Examples
    --------
    >>> import rocwise as rw
    >>> ev = rw.binary([1, 0, 0, 1, 0], [5, 4, 3, 2, 1])
    >>> ev.best(cost(fp=1, fn=20)).threshold
    2.0
    >>> ev.best(cost(fp=1, fn=[90, 15, 40, 1.5, 8])).total_cost
    1.5
    """
    costs = Cost(*(_price(*pair) for pair in zip(COUNTS, (tp, fp, fn, tn), strict=True)))
    if not costs.by_row and (costs.tp, costs.fp) == (costs.fn, costs.tn):
        raise InputError(
            "Every cut has the same cost. Price the errors, as in ",
            ByInterface("cost(fp=1, fn=20).", "--cost fp=1 --cost fn=20."),
        )
    return costs


def prices_in(goal: str) -> tuple[float, float] | None:
    """What a false alarm and a miss cost more than the right call, in a goal that `cost` made."""
    if not (
        found := re.match(
            r"lowest cost \(((?:[tf][pn]=-?\d+(?:\.\d+)?(?:e[-+]\d+)?(?:, |(?=\))))+)\)", goal
        )
    ):
        return None
    named = dict(part.split("=") for part in found[1].split(", "))
    tp, fp, fn, tn = (float(named.get(cell, 0)) for cell in COUNTS)
    return (fp - tn, fn - tp) if fp >= tn and fn >= tp else None


def _price(cell: str, value: Any) -> Any:
    is_name = isinstance(value, str) and any(map(str.isalpha, value))  # Unlike "20".
    if is_name or (hasattr(value, "__len__") and np.ndim(value)):
        return value
    try:
        if not isinstance(value, str | bytes) and math.isfinite(value):
            return float(value)
    except (TypeError, OverflowError):
        pass
    raise InputError(f"The cost {cell} is {value!r}. Pass a finite number, or one for each row.")


def objective_of(
    cells: Cells,
    goal: Any = "youden",
    at_least: Any = None,
    at_most: Any = None,
    confidence: float | None = None,
    prevalence: float | None = None,
) -> Objective:
    """Check the arguments of `best`. Without costs by row, only the cells' class totals matter."""
    if prevalence is not None:
        prevalence = check_fraction("prevalence", prevalence)
    constraints = as_constraints(at_least, at_most, prevalence)
    if confidence is not None:
        constraints = guaranteed(constraints, confidence, cells, prevalence)
    if isinstance(goal, Cost):
        found = _cost_goal(goal, cells)
    elif isinstance(goal, str | Rate):
        found = _named_goal(goal)
    elif callable(goal):
        found = function_goal(goal)
    else:
        raise InputError(
            f"The goal is {goal!r}. Pass the name of a rate, 'closest', rocwise.cost(...) or a "
            "function of (tp, fp, fn, tn)."
        )
    return Objective(_at_prevalence(found, prevalence), constraints)


def _named_goal(name: str | Rate) -> Goal:
    if isinstance(name, str) and name.strip().lower() == "closest":
        return Goal("distance to the corner", _distance, -1, depends_on_prevalence=False)
    try:
        rate = find_rate(name)
    except InputError as error:
        others = ByInterface(", a cost or a function.", "; for a cost, use --cost.")
        raise InputError(f"{error} The goal can also be 'closest'", others) from None
    if rate.better is None:
        raise InputError(
            f"{rate.name!r} is no goal, since neither more nor less of it is better. Make it a "
            "constraint, as in ",
            ByInterface(
                "best('sensitivity', at_most={'flagged': 500}).",
                "--goal sensitivity --at-most flagged=500.",
            ),
        )
    return Goal.of_rate(rate, 1 if rate.better == "higher" else -1)


def _distance(*counts: Array) -> Array:
    return np.sqrt(fpr(*counts) ** 2 + fnr(*counts) ** 2)


def _at_prevalence(goal: Goal, prevalence: float | None) -> Goal:
    if prevalence is None or not goal.depends_on_prevalence:
        return goal

    def formula(tp: Array, fp: Array, fn: Array, tn: Array, *costs: Array) -> Any:
        if not costs:
            return goal.formula(*reweighted(tp, fp, fn, tn, prevalence=prevalence))
        positive, negative, _, _ = reweighted(tp + fn, fp + tn, 0, 0, prevalence=prevalence)
        factors = (positive / (tp + fn), negative / (fp + tn)) * 2
        return sum(cost * factor for cost, factor in zip(costs, factors, strict=True))

    label = f"{goal.label} at prevalence {prevalence:g}"
    return replace(goal, label=label, formula=formula, depends_on_prevalence=False)


def _cost_goal(costs: Cost, cells: Cells) -> Goal:
    prices = vars(costs) | {cell: _row_prices(cell, v, cells) for cell, v in costs.by_row.items()}
    tp, fp, fn, tn = (prices[cell] for cell in COUNTS)
    if not costs.by_row:
        negatives, positives = cells.totals.sum(axis=1)
        benefits = -min(tp, fn, 0) * positives - min(fp, tn, 0) * negatives

        def total(*counts: Array) -> Any:
            return sum(p * count for p, count in zip((tp, fp, fn, tn), counts, strict=True) if p)

        return Goal(repr(costs), total, -1, benefits, is_cost=True)
    row_costs = np.array([np.where(cells.row_classes, tp, fp), np.where(cells.row_classes, fn, tn)])
    weight = cells.need_rows("A cost by row").weight
    benefits = -(row_costs.min(axis=0).clip(max=0) * (1 if weight is None else weight)).sum()
    return Goal(
        repr(costs), lambda *sums: sum(sums[4:]), -1, benefits, is_cost=True, row_costs=row_costs
    )


def _row_prices(cell: str, values: Any, cells: Cells) -> Array:
    rows, argument = cells.need_rows("A cost by row"), f"The cost {cell}"
    if isinstance(values, str):
        if rows.frame is None:
            raise InputError(
                f"{argument} is {values!r}. Pass a finite number, or one for each row; a column's "
                "name needs a whole evaluation that was made with data=."
            )
        values = rows.frame.columns({values: argument})[values]
    prices = as_floats(rows.keep(Intake.beside(rows).numbers(argument, values)))
    with rows.numbered_as_given():
        if (infinite := np.isinf(prices)).any():
            raise RowError(argument, int(infinite.argmax()), "infinity", "Use finite costs.")
    return prices
