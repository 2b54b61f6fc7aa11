"""The Brier score and the log loss: mean losses of scores that are probabilities."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from rocwise._common.errors import ByInterface, InputError, naming
from rocwise._common.lazy import once
from rocwise._common.text import score_text
from rocwise._data.numbers import as_floats, python_number
from rocwise._data.precision import LOG_PROBABILITY
from rocwise._inference.batch import TableLines
from rocwise._inference.intervals.rules import loss_limits
from rocwise._inference.linearization import Linearization
from rocwise._inference.needs import Needs
from rocwise._inference.statistic import Measure, Reach, Statistic
from rocwise._kernels.jit import Array, frozen
from rocwise._kernels.summing.losses import squared_errors
from rocwise._kernels.threads import run_all, threads_for
from rocwise._tables.counts import in_blocks
from rocwise._tables.grouped import GroupTables, ManyTables
from rocwise._tables.sample import RowSample, Sample, Trace

# A row's loss, from its probability and whether it is positive.
Loss = Callable[[Array, Array], Array]
# The sum of those, given also the rows' weights or an empty array.
SummedLoss = Callable[[Array, Array, Array], float]
ROWS_AT_ONCE = 1 << 16
# A row that was not seen has at most the log loss of a probability that rounding could hide.
LARGEST_UNSEEN_LOSS = -math.log(np.finfo(np.float64).eps)
CLASSES = np.array([False, True])


def check_probabilities(sample: Trace, purpose: str) -> None:
    """Refuse scores that cannot be probabilities of the positive class."""
    low, high = sample.score_range()
    if low < 0 or high > 1:
        low, high = (score_text(python_number(end)) for end in (low, high))
        problem = f"the scores run from {low} to {high}"
    elif not sample.descending:
        problem = naming("with {direction:lower} the scores fall as it gets more likely")
    else:
        return
    remedy = "Turn them into probabilities with ev.sigmoid().predict(scores)"
    if sample.form.unit == LOG_PROBABILITY:
        remedy = "Evaluate scipy.special.softmax(logits, axis=1) instead"
    raise InputError(
        f"{purpose} needs probabilities of the positive class, from 0 to 1, but ",
        problem,
        ByInterface(f". {remedy}.", ". Give probabilities, or ask for a measure of ranking."),
    )


def _mean_of_rows(sample: RowSample, summed: SummedLoss) -> float:
    """The value alone needs no sorting."""
    size, weight = sample.rows.size, sample.rows.weight
    weights = np.empty(0) if weight is None else weight

    def of_block(first: int) -> float:
        rows = slice(first, first + ROWS_AT_ONCE)
        columns = as_floats(sample.scores[rows]), sample.is_positive[rows], weights[rows]
        return summed(*(frozen(np.ascontiguousarray(column)) for column in columns))

    total = math.fsum(run_all(of_block, range(0, size, ROWS_AT_ONCE), threads_for(size)))
    return total / (size if weight is None else float(weight.sum()))


def mean_loss(label: str, loss: Loss, summed: SummedLoss, ceiling: float, citation: str) -> Measure:
    """The mean of a loss that lies from 0 to `ceiling`."""

    def linearize(sample: Sample) -> Linearization:
        check_probabilities(sample, f"The {label}")

        @once
        def losses() -> Array:
            """The loss in each cell of the count table."""
            return loss(as_floats(sample.counts.scores), CLASSES[:, None])

        def mean(totals: Array) -> Array:
            terms = np.multiply(totals, losses(), out=np.zeros(totals.shape), where=totals > 0)
            return terms.sum(axis=(-2, -1)) / totals.sum(axis=(-2, -1))

        def gradient() -> Array:
            if value == math.inf:
                return np.full(sample.totals.shape, np.nan)
            slopes, total = np.empty(sample.totals.shape), sample.totals.sum()

            def fill(block: slice) -> None:
                own = loss(as_floats(sample.counts.scores[block]), CLASSES[:, None])
                slopes[:, block] = np.where(sample.totals[:, block] > 0, own - value, 0) / total

            in_blocks(fill, len(sample.counts.scores))
            return slopes

        has_rows = isinstance(sample, RowSample)
        value = _mean_of_rows(sample, summed) if has_rows else float(mean(sample.totals))  # type: ignore[arg-type]
        return Linearization(sample, value, mean, gradient)

    return Measure(
        label,
        linearize,
        partial(loss_interval, partial(_unseen_loss, loss)),
        (0, ceiling),
        "lower",
        Needs("mean"),
        citation,
        ranks=False,
        linearize_each=partial(_means_of_groups, label, loss),
    )


def _means_of_groups(label: str, loss: Loss, tables: ManyTables) -> TableLines | None:
    if not isinstance(tables, GroupTables):
        return None
    check_probabilities(tables.sample, f"The {label}")
    losses, codes = loss(as_floats(tables.sample.scores), tables.is_positive), tables.codes
    totals = tables.weights.sum(axis=0)
    with np.errstate(invalid="ignore"):  # Under censoring, a group may have no rows that count.
        values = np.bincount(codes, losses * tables.rows.weights, tables.count) / totals

    def gradient() -> Array:
        slopes = np.zeros(tables.layout.size)
        slopes[tables.of_rows] = (losses - values[codes]) / totals[codes]
        return slopes

    return TableLines(tables, values, gradient)


def loss_interval(unseen_of: Callable[[Statistic], Any], statistic: Statistic) -> Reach:
    """The rule for a mean of losses, given what one more row could add to it."""
    value, ceiling = statistic.value, statistic.bounds[1]
    widest = np.where(value == math.inf, value, 0), np.full_like(value, ceiling)
    if np.all(value == math.inf) or np.all(is_unknown := np.isnan(statistic.variance)):
        return Reach(lambda _: widest, "gamma")
    variance, unseen = statistic.inflated_variance, unseen_of(statistic)

    def limits(z: float) -> tuple[Any, Any]:
        low, high = loss_limits(value, variance, unseen, z)
        return tuple(np.where(is_unknown, widest, (low, np.minimum(high, ceiling))))

    return Reach(limits, "gamma")


def _unseen_loss(loss: Loss, statistic: Statistic) -> Any:
    """What a negative at the highest score would add, or a positive at the lowest."""
    data, design = statistic.data, statistic.design
    if isinstance(data, GroupTables):
        ends, total = data.score_ranges[::-1], data.weights.sum(axis=0)
    else:
        ends, total = as_floats(data.counts.scores[[0, -1]]), data.totals.sum()
    worst = loss(ends.T, CLASSES).T.clip(0, LARGEST_UNSEEN_LOSS)
    unseen = (worst * design.row_weights if data.weighted else worst).max(axis=0) / total
    if design.clustered:
        # The value is roughly the share of rows that are badly predicted.
        worth = statistic.credible_sizes(np.minimum(statistic.value, 0.5))
        unseen *= design.independent.class_sizes.sum(axis=0) / np.nansum(worth, axis=0)
    return unseen


def _squared_error(probabilities: Array, is_positive: Array) -> Array:
    return np.square(probabilities - is_positive)


def _surprise(probabilities: Array, is_positive: Array) -> Array:
    with np.errstate(divide="ignore"):
        return 0 - np.log(np.abs(probabilities - ~is_positive))


def _surprises(probabilities: Array, is_positive: Array, weights: Array) -> float:
    losses = _surprise(probabilities, is_positive)
    return (losses * weights if len(weights) else losses).sum()


BRIER = mean_loss("Brier score", _squared_error, squared_errors, 1, "Brier 1950")
LOG_LOSS = mean_loss("log loss", _surprise, _surprises, math.inf, "Good 1952")
