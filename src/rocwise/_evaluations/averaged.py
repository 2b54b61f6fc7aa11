"""What the evaluations that hold many binary ones share: lookup, averaged curves and printing."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeVar

from rocwise._core.errors import InputError, check_choice, listed
from rocwise._core.lazy import lazy
from rocwise._core.mean_curve import mean_precision, mean_roc
from rocwise._evaluations.curve import Curve
from rocwise._evaluations.display import ROWS_SHOWN, Plotted
from rocwise._kernels.jit import Array

Part = TypeVar("Part")

ROC_AXES = "False positive rate (1 - specificity)", "True positive rate (sensitivity)"
_MEANS = {
    "roc": (mean_roc, "ROC curve", *ROC_AXES),
    "pr": (mean_precision, "precision-recall curve", "Recall (sensitivity)", "Precision (PPV)"),
}


class Labelled(Plotted, Mapping[Any, Part]):
    """A mapping from labels to parts, each of which is made when it is asked for."""

    _labels: list[Any]
    _noun = "class"
    _nouns = "classes"
    __eq__ = object.__eq__
    __hash__ = object.__hash__

    def _part(self, index: int) -> Part:
        raise NotImplementedError

    @lazy
    def _index_of(self) -> dict[Any, int]:
        return {label: index for index, label in enumerate(self._labels)}

    def _index(self, label: Any) -> int:
        if label not in self:
            raise KeyError(
                f"There is no {self._noun} {label!r}. The {self._nouns} are {listed(self)}."
            )
        return self._index_of[label]

    def __getitem__(self, label: Any) -> Part:
        return self._part(self._index(label))

    def __contains__(self, label: object) -> bool:
        return label in self._index_of

    def __iter__(self) -> Iterator[Any]:
        return iter(self._labels)

    def __len__(self) -> int:
        return len(self._labels)

    def _some(self, chosen: Array) -> str:
        """The labels under a mask, for a sentence."""
        labels = [label for label, wanted in zip(self._labels, chosen, strict=True) if wanted]
        return f"{self._noun if len(labels) == 1 else self._nouns} {listed(labels, 5)}"

    def _shown(self, row_of: Callable[[int], Sequence[str]]) -> list[Sequence[str]]:
        """A summary's row for every part, or for the first few of very many."""
        if len(self) <= ROWS_SHOWN:
            return [row_of(index) for index in range(len(self))]
        rows = [row_of(index) for index in range(ROWS_SHOWN // 3)]
        return [*rows, [f"... {len(self) - len(rows):,} more", *[""] * (len(rows[0]) - 1)]]


def mean_curve(
    kind: str, title: str, tables: Iterable[Array], shares: Array, area: Callable[[], float] | None
) -> Curve:
    """The mean height at each x of the curves of some count tables, with these shares."""
    check_choice("kind", kind, _MEANS)
    if not len(shares):
        raise InputError("No part has rows of both classes, so there is no curve to average.")
    average, name, *axes = _MEANS[kind]
    x, y = average(tables, shares / shares.sum())
    return Curve(kind, f"{title} {name}", axes[0], axes[1], x, y, _area=area)
