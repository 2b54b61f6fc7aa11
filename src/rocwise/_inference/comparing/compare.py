"""The difference or ratio of two estimates, with its interval and test."""

from __future__ import annotations

import math
from numbers import Real
from typing import overload

import numpy as np

from rocwise._common.errors import Argument, InputError, check_choice, check_fraction, naming
from rocwise._common.types import (
    Alternative,
    ComparisonMethod,
    ComparisonScale,
)
from rocwise._inference.bootstrap import Resampling
from rocwise._inference.comparing.comparison import Comparison, ReaderComparison
from rocwise._inference.comparing.contrasts import (
    Term,
)
from rocwise._inference.comparing.differences import (
    unpaired_contrast,
)
from rocwise._inference.comparing.pair import Pair
from rocwise._inference.comparing.paired import on_common_rows
from rocwise._inference.comparing.question import Question
from rocwise._inference.comparing.shared_clusters import group_correlation, share_clusters
from rocwise._inference.comparing.venkatraman import CurveComparison, RocCurve, venkatraman_test
from rocwise._inference.estimate import Estimate, statistic_of
from rocwise._inference.pooling import PooledMean
from rocwise._inference.reader_means import ReaderMean
from rocwise._inference.statistic import Statistic
from rocwise._tables.cells import Cells

_IF_PAIRWISE = " With missing='pairwise', models.compare() tests them on the rows that both have."


@overload
def compare(
    first: float,
    second: float,
    alternative: Alternative = ...,
    margin: float = ...,
    paired: bool | None = ...,
    *,
    level: float = ...,
    method: ComparisonMethod | None = ...,
    scale: ComparisonScale | None = ...,
    n_resamples: int = ...,
    seed: int | None = ...,
) -> Comparison: ...
@overload
def compare(
    first: RocCurve,
    second: RocCurve,
    *,
    paired: bool | None = ...,
    n_resamples: int = ...,
    seed: int | None = ...,
) -> CurveComparison: ...
def compare(
    first: float | RocCurve,
    second: float | RocCurve,
    alternative: Alternative = "two-sided",
    margin: float = 0,
    paired: bool | None = None,
    *,
    level: float = 0.95,
    method: ComparisonMethod | None = None,
    scale: ComparisonScale | None = None,
    n_resamples: int = 2000,
    seed: int | None = 0,
) -> Comparison | CurveComparison:
    """Test two Estimates against each other, one against a number, or two whole ROC curves.

    Parameters
    ----------
    first, second
        Estimates, of which one may be a plain number; or two ROC curves, which take only
        `paired`, `n_resamples` and `seed`.
    alternative
        "two-sided", "greater" or "less", for the first minus the second.
    margin
        How much worse the first may be. It makes this a one-sided test of non-inferiority.
    paired
        Whether both come from the same rows in the same order. Estimates from one
        `rocwise.models` call are paired; for others, say True or False.
    level
        The confidence level of the interval, and so of the verdict.
    method
        The default suits the statistic. "delong" or "delta" forces influence values,
        "bootstrap" resampling, and "mcnemar" the exact test of two paired rates.
    scale
        "difference", or "ratio", where a margin is a share of the second. Two likelihood or
        odds ratios are compared as a ratio, unless a margin is given.
    n_resamples, seed
        The number of resamples or permutations, and their seed. None draws afresh.

    Returns
    -------
    Comparison or CurveComparison
        The difference with its interval, p-value and verdict; for curves, their gap and
        p-value.

    References
    ----------
    DeLong et al. 1988; Zou and Donner 2008; Tango 1998; Kosinski 2013; McNemar 1947;
    Venkatraman and Begg 1996; Venkatraman 2000

    Examples
    --------
    >>> import rocwise as rw
    >>> scores = {"a": [8, 7, 6, 3, 5, 4, 2, 1], "b": [7, 2, 6, 3, 8, 4, 5, 1]}
    >>> m = rw.models([1, 1, 1, 1, 0, 0, 0, 0], scores)
    >>> rw.compare(m["a"].auc(), m["b"].auc())
    AUC difference 0.375, 95% CI -0.025 to 0.775, p = 0.0662 (paired delong)
    """
    check_choice("alternative", alternative, ("two-sided", "greater", "less"))
    check_choice("method", method, (None, "delong", "delta", "bootstrap", "mcnemar"))
    check_choice("scale", scale, (None, "difference", "ratio"))
    level, plan = check_fraction("level", level), Resampling(n_resamples, seed)
    if not isinstance(margin, Real) or not 0 <= margin < math.inf:
        raise InputError(
            Argument("margin"),
            f" is {margin!r}. Say how much worse the first may be, as 0 or more.",
        )
    is_number = isinstance(first, float)  # Asked first, since checking for a protocol is slow.
    if not is_number and isinstance(first, RocCurve) and isinstance(second, RocCurve):
        if (alternative, margin, method, scale) != ("two-sided", 0, None, None):
            raise InputError(
                "A test of whole curves has no sides, margin, method or scale. "
                "Compare their .auc()."
            )
        samples = first.roc_sample(), second.roc_sample()
        return venkatraman_test(*samples, plan, paired=_are_paired(*samples, paired))
    terms = _term("first", first), _term("second", second)
    statistics = [term for term in terms if isinstance(term, Statistic)]
    if not statistics:
        raise InputError("Both values are plain numbers. Pass an Estimate, such as ev.auc().")
    if len(statistics) == 2 and paired is not False:
        if any(isinstance(each, PooledMean) for each in statistics):
            raise InputError(
                "A pooled value has no paired test. If the two come from different groups, pass "
                "paired=False. For two models in the same groups, use m.by(groups).compare()."
            )
        statistics = on_common_rows(statistics)
    paired = len(statistics) == 2 and _are_paired(statistics[0].cells, statistics[1].cells, paired)
    if method == "mcnemar" and (margin or not paired):
        raise InputError(
            "McNemar's exact test is of two paired rates, and has no margin. "
            + naming("Leave out {method} for a score test that needs neither.")
        )
    question = Question(terms, alternative, margin, level, method, scale, plan)
    if paired:
        design, contrast = "paired ", question.contrast(Pair(statistics))
    elif len(statistics) == 1:
        design, contrast = "", unpaired_contrast(terms, question.scale, method, plan)
    else:
        correlation = group_correlation(statistics[0], statistics[1], plan)
        paired = share_clusters(statistics)
        design = "cluster-paired " if paired else "unpaired "
        contrast = unpaired_contrast(terms, question.scale, method, plan, correlation)
    test = question.answer(terms, contrast, design, paired=paired)
    if paired and any(isinstance(each, ReaderMean) for each in statistics):
        error = getattr(contrast, "error", math.nan)
        return ReaderComparison(**vars(test), standard_error=error, df=contrast.freedom)
    return test


def _term(argument: str, value: object) -> Term:
    if isinstance(value, Estimate):
        return statistic_of(value)
    if not isinstance(value, Real) or not math.isfinite(value):
        kind = repr(value) if isinstance(value, Real) else f"a {type(value).__name__}"
        raise InputError(f"The {argument} is {kind}. Pass a number or an Estimate, as in ev.auc().")
    return float(value)


def _are_elsewhere(cells: Cells) -> bool:
    """Whether Dask keeps their rows. The stand-ins of two calls can look alike, but do not pair."""
    return cells.can_pair and (cells.rows is None or cells.rows.summed is not None)


def _are_paired(first: Cells, second: Cells, paired: bool | None) -> bool:
    rows = first.rows
    are_known = first is second or bool(rows and second.rows and rows.are(second.rows))
    if paired is not False and not are_known and any(map(_are_elsewhere, (first, second))):
        raise InputError(
            "On Dask, a paired test is of one area, loss or rate, of scores from one call of "
            "rocwise.dask.models. For any other, evaluate a sample of the rows in memory; or pass "
            "paired=False, if these two have different rows."
        )
    if paired is None:
        if are_known:
            return True
        if rows is None or second.rows is None:
            raise InputError(
                "These estimates keep only counts, which do not show whether their rows are the "
                "same. Pass paired=False if their rows are independent. If they are the same, a "
                "paired test needs them: evaluate the rows with rocwise.binary or rocwise.models, "
                "or on Dask with rocwise.dask.models."
            )
        if rows.sampled is second.rows.sampled:
            raise InputError("Curves at two times have other classes. Compare their .auc().")
        raise InputError(
            "These estimates come from different calls. Pass paired=True if they score the same "
            "rows in the same order, or paired=False if their rows are independent."
            + _IF_PAIRWISE
            * bool(rows.dropped or second.rows.dropped)
        )
    if not isinstance(paired, bool | np.bool_):
        raise InputError(f"paired is {paired!r}. Pass True or False.")
    if paired and first is not second:
        rows, others = (cells.need_rows("A paired test") for cells in (first, second))
        same_truth = rows is others or first.has_truth_of(second)
        if not (rows.same_as(others) and same_truth):
            raise InputError(
                "paired=True, but the estimates differ in their rows, labels, weights or clusters. "
                "Evaluate both on the same ones, as rocwise.models does, or pass paired=False."
            )
    return bool(paired)
