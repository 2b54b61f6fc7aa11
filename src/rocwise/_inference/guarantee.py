"""Sensitivity and specificity that hold in the population, by order statistics.

A cut that errs on at most k of n independent rows of a class falls short of a true rate r with
probability at most P(Binomial(n, 1 - r) <= k), whatever the scores' distribution (Tong, Feng and
Li 2018). So a guarantee is only a stricter bound on the sample's own rate.
"""

import math
from bisect import bisect_left
from dataclasses import replace

import numpy as np

from rocwise._core.cells import Cells
from rocwise._core.errors import InputError, check_fraction
from rocwise._core.objective import Constraint

# The class that each bound which can be guaranteed is about.
CLASS_OF = {("specificity", 1): 0, ("fpr", -1): 0, ("sensitivity", 1): 1, ("fnr", -1): 1}
CLASS_NAMES = ("negative", "positive")


def guaranteed(
    constraints: tuple[Constraint, ...], confidence: float, cells: Cells
) -> tuple[Constraint, ...]:
    """Tighten the bounds on sensitivity and specificity so that all hold with this probability."""
    confidence = check_fraction("confidence", confidence)
    classes = [CLASS_OF.get((each.rate.name, each.sign)) for each in constraints]
    bounded = set(classes) - {None}
    if not bounded:
        raise InputError(
            "confidence applies to at_least on sensitivity or specificity, or at_most on fnr or "
            "fpr. Add one, as in at_least={'sensitivity': 0.9}, or leave confidence out."
        )
    # The two classes are independent samples, so their chances multiply.
    risk = 1 - confidence ** (1 / len(bounded))
    return tuple(
        each if kind is None else _tightened(each, confidence, risk, cells, kind)
        for each, kind in zip(constraints, classes, strict=True)
    )


def _tightened(
    constraint: Constraint, confidence: float, risk: float, cells: Cells, kind: int
) -> Constraint:
    from scipy.special import betainc

    size = _independent_rows(cells, kind)
    asked = replace(constraint, promised=constraint.bound, confidence=confidence)
    rate = constraint.bound if constraint.sign > 0 else 1 - constraint.bound
    if rate == 0:
        return asked
    if rate == 1:
        raise InputError(f"No sample can show {asked}. Allow some errors, as in 99 of 100.")
    needed = max(math.ceil(math.log(risk) / math.log(rate) - 1e-9), 1)
    if size < needed:
        raise InputError(
            f"{needed:,} {CLASS_NAMES[kind]} rows are needed to show {asked}, but there are only "
            f"{size:,}. Collect more, or lower the bound or the confidence."
        )

    def too_risky(errors: int) -> bool:
        return bool(betainc(size - errors, errors + 1, rate) > risk)

    errors = bisect_left(range(size), True, lo=1, key=too_risky) - 1
    return replace(asked, bound=(size - errors if constraint.sign > 0 else errors) / size)


def _independent_rows(cells: Cells, kind: int) -> int:
    """The size of a class, or a refusal if its rows are not equal and independent."""
    size, rows, name = int(cells.sizes[kind]), cells.rows, CLASS_NAMES[kind]
    if rows is not None and rows.cluster is not None:
        clusters = np.count_nonzero(np.bincount(rows.cluster[cells.strata == kind]))
        if clusters < size:
            raise InputError(
                f"confidence needs independent rows, but {size:,} {name} rows share {clusters:,} "
                f"clusters. Keep one random {name} row of each cluster, or leave confidence out."
            )
    if cells.weighted:
        total, squares = cells.totals[kind].sum(), cells.squares[kind].sum()
        if not math.isclose(total * (total / squares), size, rel_tol=1e-9):
            raise InputError(
                f"confidence needs equal weights among the {name} rows, but sample_weight varies. "
                "If the weights count rows, pass them as frequency; else leave confidence out."
            )
    return size
