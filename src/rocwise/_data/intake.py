"""Taking in the columns of one call, and checking that they describe the same rows."""

from typing import Any, NoReturn

import numpy as np

from rocwise._common.errors import Argument, InputError, RowError, check_choice, naming
from rocwise._data.containers import bare_numbers, index_of, same_index
from rocwise._data.ignoring import ignored_labels, labels_without
from rocwise._data.images import Images, dimensions, pixels_of
from rocwise._data.labels import Labels, as_labels, code_integers
from rocwise._data.levels import ordinal_scores, result_scores
from rocwise._data.numbers import as_floats, as_numbers
from rocwise._data.precision import FORMS, ScoreForm, precision_of
from rocwise._data.rows import Rows, occurrences
from rocwise._data.strata import stratify
from rocwise._kernels.jit import Array

MANY_IDS = 1 << 12
# Products of four sums of weights must neither overflow nor vanish.
WEIGHT_RANGE = (1e-50, 1e50)
RAISE = "raise"
DROP_REMEDY = "Fill it in, or leave such rows out with missing='drop'."


class Intake:
    """Converts columns one by one; `rows` then says which rows to use.

    Columns come back as given. Pass each through `Rows.keep` or `Rows.keep_labels`.
    `ignore` acts on the `truth`, which must come first. `data` is what `by_name` passes on.
    """

    images: Images | None = None  # Whose pixels the rows are, if the truth came as such.
    class_axis: int | None = None  # Of each image's scores, if there are several classes.
    _ignored: Array | None = None
    _missing: Array | None = None
    _outcome: str | None = None
    _first = _indexed = ""
    _size = 0
    _index: Any = None
    _remedy = DROP_REMEDY

    def __init__(self, missing: str = RAISE, ignore: Any = None, data: Any = None) -> None:
        if missing is not RAISE:  # The check would show in the time of a small AUC.
            check_choice("missing", missing, (RAISE, "drop"))
        self.drops = missing == "drop"
        self.ignore, self._frame = () if ignore is None else ignored_labels(ignore), data

    @classmethod
    def beside(cls, rows: Rows) -> "Intake":
        """For a later column about the same rows, such as groups or costs."""
        intake = cls()
        intake._first = intake._indexed = "the evaluation"
        intake._size = rows.size_as_given
        intake._index, intake.images = rows.index, rows.images
        intake._ignored = None if rows.kept is None else ~rows.kept
        intake._remedy = "Fill it in."
        return intake

    def truth(self, argument: str, values: Any, *, sequences: bool = False) -> Labels:
        """The true labels. With three or more dimensions they are images, as later columns are.

        If the caller knows them to be `sequences`, two are enough.
        """
        if (values.ndim if type(values) is np.ndarray else dimensions(values)) > 2 or sequences:
            values, self.images = pixels_of(values, argument)
        if self.ignore:
            labels, missing, ignored = labels_without(values, self.ignore, argument)
            self.leave_out(ignored)
        else:
            labels, missing = as_labels(values, argument)
        self.admit(argument, values, len(labels.codes), missing)
        return labels

    def labels(self, argument: str, values: Any) -> Labels:
        labels, missing = self.labels_and_gaps(argument, values)
        self.admit(argument, values, len(labels.codes), missing)
        return labels

    def labels_and_gaps(self, argument: str, values: Any) -> tuple[Labels, Array | None]:
        """A column that is yet to be admitted. Beside images it may have one label for each."""
        if self.images is None or dimensions(values) > 1:
            return as_labels(self._flat(argument, values), argument)
        (codes, levels), missing = as_labels(values, argument)
        codes, missing = self._spread(argument, self.images.narrowed(codes), missing)
        return Labels(codes, levels), missing

    def numbers(self, argument: str, values: Any) -> Array:
        if self.images is None or dimensions(values) > 1:
            numbers, missing = as_numbers(self._flat(argument, values), argument)
        else:
            numbers, missing = self._spread(argument, *as_numbers(values, argument))
        self.admit(argument, values, len(numbers), missing)
        return numbers

    def scores(self, argument: str, values: Any) -> tuple[Array, ScoreForm]:
        """Numbers, ordered categories or a test's two results, and the form that they came in."""
        if self.images is not None:
            values = self._flat(argument, values)
        bare = values if type(values) is np.ndarray else bare_numbers(values)
        if type(bare) is not np.ndarray and (ordinal := ordinal_scores(bare, argument)):
            numbers, missing, levels = ordinal
            form = ScoreForm(levels=levels)
        else:
            try:
                numbers, missing = as_numbers(bare, argument)
                form = FORMS[precision_of(bare)]
            except RowError:  # Looking for words first would slow down every column.
                is_score = argument.startswith(("y_score", "score", "rating"))  # Not a time.
                if not (results := is_score and result_scores(bare, argument)):
                    raise
                numbers, missing, levels = results
                form = ScoreForm(levels=levels)
        self.admit(argument, values, len(numbers), missing)
        return numbers, form

    @property
    def left_out(self) -> Array | None:
        """The rows that are ignored, or are dropped for the columns taken in so far."""
        return either(self._missing, self._ignored)

    def leave_out(self, ignored: Array) -> None:
        """Treat these rows as if their truth were to be ignored."""
        self._ignored = ignored if ignored.any() else None

    def name_of(self, argument: str, values: Any) -> str | None:
        """What a column is called, if anything."""
        name = getattr(values, "name", None)
        if self._frame is not None:
            name = self._frame.name_of.get(argument, name)
        return name if isinstance(name, str) and name else None

    def _flat(self, argument: str, values: Any) -> Any:
        """The pixels of a column that has the shape of the truth's images."""
        if self.images is None:
            return values
        if dimensions(values) < 2:
            raise InputError(
                f"{self._first} has {self.images.describe(0)}, but {argument} holds no images. "
                "Pass a value for each pixel, in the same shape."
            )
        pixels, images = pixels_of(values, argument)
        if (image := images.differs_from(self.images)) is not None:
            remedy = "Pass a value for each pixel, in the same shape."
            if dimensions(values) > 3 and len(pixels) > self._size:
                remedy += " Of an axis of classes, take the positive class's probabilities."
            raise InputError(
                f"{argument} has {images.describe(image)}, but {self._first} has "
                f"{self.images.describe(image)}. {remedy}"
            )
        return pixels

    def _spread(
        self, argument: str, values: Array, missing: Array | None
    ) -> tuple[Array, Array | None]:
        """One value an image, as one a pixel."""
        assert self.images is not None
        by_pixel = argument in ("y_pred", "y_score")
        if by_pixel or len(values) != len(self.images.shapes):
            each = "" if by_pixel else "for each image, or one "
            raise InputError(
                f"{argument} has {len(values):,} rows, but {self._first} has "
                f"{self.images.describe(0)}. Pass one value {each}for each pixel in that shape."
            )
        return self.images.spread(values), None if missing is None else self.images.spread(missing)

    def admit(self, argument: str, source: Any, size: int, missing: Array | None) -> None:
        """Check a converted column's length, index and missing rows against the others."""
        if not self._first:
            self._first, self._size = argument, size
            if type(source) is not np.ndarray or self._frame is not None:
                self._outcome = self.name_of(argument, source)
        if size != self._size:
            raise InputError(
                f"{argument} has {size:,} rows, but {self._first} has {self._size:,}. "
                "Pass one value for each row."
            )
        if type(source) is not np.ndarray and (index := index_of(source)) is not None:
            if self._index is None:
                self._index, self._indexed = index, argument
            elif not same_index(index, self._index):
                self._refuse_index(argument, index)
        if missing is None:
            return
        if self._ignored is not None:
            missing = missing & ~self._ignored
        if self.drops:
            self._missing = either(self._missing, missing)
        elif count := np.count_nonzero(missing):
            problem = "a missing value" if count == 1 else f"{count:,} missing values, the first"
            row = int(missing.argmax())
            problem += "" if self.images is None else f" in {self.images.place(row)},"
            raise RowError(argument, row, problem, self._remedy)

    def _refuse_index(self, argument: str, index: Any) -> NoReturn:
        pairs = enumerate(zip(index, self._index, strict=True))
        raise RowError(
            argument,
            next((row for row, (a, b) in pairs if str(a) != str(b)), 0),
            f"a pandas index that differs from that of {self._indexed}, first",
            "Align the two, or call .to_numpy() on both to pair their rows by position.",
        )

    def _clusters(self, values: Any, *, named: bool) -> Labels:
        """Many integer ids get no list of labels, unless they are to be `named` in messages."""
        bare = bare_numbers(values)
        are_ids = type(bare) is np.ndarray and bare.ndim == 1 and bare.dtype.kind in "iu"
        if named or not are_ids or len(bare) < MANY_IDS or self.images is not None:
            return self.labels("cluster", values)
        distinct, codes = code_integers(bare)
        self.admit("cluster", values, len(codes), None)
        return Labels(codes, [None] * len(distinct))

    def describe(self, rows: Rows) -> None:
        """Tell them where they came from."""
        rows.index, rows.outcome = self._index, self._outcome
        rows.frame, rows.images = self._frame, self.images

    def rows(
        self,
        sample_weight: Any = None,
        frequency: Any = None,
        cluster: Any = None,
        strata: Any = None,
    ) -> Rows:
        """Take in the sampling columns. Rows of weight zero are left out, as if never given."""
        rows = Rows(self._size)
        self.describe(rows)
        is_whole = self._missing is self._ignored is None and self.images is None
        if is_whole and sample_weight is frequency is cluster is strata is None:
            return rows
        weights: dict[str, Array] = {}
        if sample_weight is not None:
            weights["sample_weight"] = as_floats(self.numbers("sample_weight", sample_weight))
        if frequency is not None:
            weights["frequency"] = as_floats(self.numbers("frequency", frequency))
        clusters = None if cluster is None else self._clusters(cluster, named=strata is not None)
        layers = None if strata is None else self.labels("strata", strata)
        if clusters is None and self.images is not None:
            clusters = Labels(self.images.numbers(), list(range(len(self.images.shapes))))
        if frequency is not None and self._missing is not None:
            rows.dropped_times = occurrences(self._missing, weights["frequency"])
        unused = self.left_out
        for argument, column in weights.items():
            if unused is not None:
                column[unused] = 0
            if len(column) and self._check_weights(argument, column):
                unused = either(unused, column == 0)
        rows.index = self._index
        if unused is not None and unused.any():
            rows.kept, rows.size = ~unused, self._size - int(np.count_nonzero(unused))
            rows.dropped = 0 if self._missing is None else int(np.count_nonzero(self._missing))
        for argument, column in weights.items():
            setattr(rows, argument, rows.keep(column))
        if clusters is not None:
            clusters = _in_order(rows.keep_labels(clusters))
            rows.cluster = clusters.codes
        if layers is not None and rows.size:
            stratify(rows, _in_order(rows.keep_labels(layers)), clusters)
        return rows

    def _check_weights(self, argument: str, weights: Array) -> bool:
        """Refuse impossible weights, and say whether any is zero."""
        lowest, highest = weights.item(weights.argmin()), weights.item(weights.argmax())
        if lowest < 0 or highest == np.inf:
            row = int(((weights < 0) | (weights == np.inf)).argmax())
            problem = f"the negative value {weights[row]}" if weights[row] < 0 else "infinity"
            raise RowError(argument, row, problem, "Use finite weights of zero or more.")
        if argument == "frequency" and (broken := weights != np.floor(weights)).any():
            row, remedy = (
                int(broken.argmax()),
                naming("Counts are whole; use {sample_weight} for others."),
            )
            raise RowError(argument, row, f"the fraction {weights[row]}", remedy)
        if highest and not WEIGHT_RANGE[0] <= highest <= WEIGHT_RANGE[1]:
            limits = "Rescale it so that the largest lies between {:g} and {:g}."
            raise InputError(
                Argument(argument), f" reaches {highest:g}. {limits.format(*WEIGHT_RANGE)}"
            )
        return bool(lowest == 0)


def either(first: Array | None, second: Array | None) -> Array | None:
    """The union of two masks, where None marks nothing."""
    return first if second is None else second if first is None else first | second


def check_any_rows(rows: Rows) -> None:
    """Refuse to evaluate nothing."""
    if rows.size == 0 and rows.kept is None:
        raise InputError("The input is empty. Pass at least one row of each class.")
    if rows.size == 0:
        raise InputError(
            "Every row has a missing value, an ignored label or a weight of zero. "
            "Check the columns."
        )


def _in_order(labels: Labels) -> Labels:
    """So that a seed draws the same resamples, whatever held the labels. Ids come sorted."""
    return labels if labels.levels and labels.levels[0] is None else labels.sorted()
