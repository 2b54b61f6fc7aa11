"""From the files and columns that a user names to evaluations, with errors in their terms."""

import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import polars as pl

import rocwise
from rocwise._command.options import Data, Scale
from rocwise._core.atomic import check_output
from rocwise._core.errors import InputError, RowError, check_choice, listed
from rocwise._core.positive import NotBinaryError, PositiveClassError, classify_levels
from rocwise._evaluations.binary import Binary
from rocwise._evaluations.models import Models
from rocwise._files.header import fold
from rocwise._files.peek import peek
from rocwise._files.sources import find_files
from rocwise._files.table import Table, read_table

REMEDIES = {
    "typo": "If it is a typo, correct it; for a real third class, use `report --multiclass`.",
    "classes": "For more than two classes, use `report --multiclass` with a --score for each.",
    "numeric": "It looks like a measurement: use `report --regression`, or check that --truth "
    "and --score are not swapped.",
}
# The library's words in its messages, and the command's.
WORDING = {
    "rocwise.multiclass": "`report --multiclass`",
    "rocwise.regression": "`report --regression`",
    "scores='logits'": "--scores-are logits",
    "scores='independent'": "--scores-are independent",
    "threshold=0.5": "--threshold 0.5",
}


class Dataset:
    """The files of one run. Outputs are checked first, so that no long run fails at its end."""

    table: Table | None = None

    def __init__(self, command: str, data: Data, *outputs: Path | None) -> None:
        self.data, self.files = data, find_files(data.files)
        self.paths = [file.content for file in self.files if isinstance(file.content, Path)]
        targets = [check_output(output, self.paths) for output in outputs if output]
        if len(set(targets)) < len(targets):
            raise InputError("Two outputs have the same name. Give each its own.")
        if not (data.truth and data.score):
            raise InputError(self._suggestion(command))
        self.truth, self.scores = data.truth, data.score
        if len({*map(fold, [self.truth, *self.scores])}) <= len(self.scores):
            raise InputError("--truth and --score name a column twice. Name each column once.")
        self.directions = data.direction or ["higher"]
        if len(self.directions) == 1:
            self.directions = self.directions * len(self.scores)
        if len(self.directions) != len(self.scores):
            raise InputError("Give --direction once, or once for each --score.")
        for direction in self.directions:
            check_choice("--direction", direction, ("higher", "lower"))

    @property
    def title(self) -> str:
        return self.files[0].name if len(self.files) == 1 else f"{len(self.files):,} files"

    def _suggestion(self, command: str) -> str:
        data, found = self.data, peek(self.files, **vars(self.data.reading))
        absent = " and ".join(f"--{name}" for name in ("truth", "score") if not getattr(data, name))
        truth = data.truth or next(iter(found.truths), "COLUMN")
        guesses = [name for name in [*found.scores, "COLUMN", "OTHER"] if fold(name) != fold(truth)]
        words = ["rocwise", command, *data.files, "--truth", truth]
        for score in data.score or guesses[: 2 if command == "compare" else 1]:
            words += ["--score", score]
        try:
            classify_levels(found.labels.get(truth, []), None, truth)
        except PositiveClassError as error:
            words += ["--positive", data.positive or max(error.levels)]
        return (
            f"Name the columns with {absent}. {self.title} has {listed(found.columns, 20)}. "
            f"This would probably work:\n  {shlex.join(words)}"
        )

    def read(self, truth: str, scores: str, others: dict[str, str]) -> Table:
        """Read the columns in these roles; `others` maps more column names to theirs."""
        data = self.data
        roles = {data.cluster: "identifier", **others}
        roles |= dict.fromkeys((data.weight, data.frequency), "number")
        roles |= {self.truth: truth} | dict.fromkeys(self.scores, scores)
        named = {name: role for name, role in roles.items() if name is not None}
        self.table = read_table(self.files, named, missing=data.missing, **vars(data.reading))
        return self.table

    def column(self, name: str | None) -> Any:
        """A column that has been read; None if there is no name."""
        return None if name is None or self.table is None else self.table[name]

    def spelled_as_truth(self, name: str) -> Any:
        """Predicted labels with the truth's letter case, which each column settles for itself."""
        labels = self.column(name)
        if self.table is None or not isinstance(labels, pl.Series):
            return labels
        spelling = {x: str(self.table.match_label(self.truth, x)) for x in labels.unique()}
        return labels.cast(pl.String).replace(spelling)

    @property
    def _sampling_columns(self) -> dict[str, str]:
        data = self.data
        names = {"sample_weight": data.weight, "frequency": data.frequency, "cluster": data.cluster}
        return {argument: name for argument, name in names.items() if name is not None}

    def sampling(self, table: Table) -> dict[str, Any]:
        """The weights, frequencies and clusters, as arguments for the library."""
        return {argument: table[name] for argument, name in self._sampling_columns.items()}

    def models(self, scale: Scale | None = None, others: dict[str, str] | None = None) -> Models:
        """The evaluation of each score."""
        if scale:
            return Models({name: self._on_dask(name, scale, others) for name in self.scores})
        table, typed = self.read("label", "number", others or {}), self.data.positive
        models = rocwise.models(
            table[self.truth],
            {name: table[name] for name in self.scores},
            None if typed is None else table.match_label(self.truth, typed),
            dict(zip(self.scores, self.directions, strict=True)),
            **self.sampling(table),
        )
        for evaluation in models.values():
            evaluation._sample.dropped = table.dropped
        return models

    def _on_dask(self, score: str, scale: Scale, others: dict[str, str] | None) -> Binary:
        data = self.data
        if data.cluster or others:
            raise InputError(
                "Clusters, groups and costs by row need the rows in memory. "
                "Leave them out, or leave out --out-of-core and --scheduler."
            )
        try:
            from rocwise.dask import binary_from_files
        except ModuleNotFoundError as error:
            raise InputError(str(error)) from None
        return binary_from_files(
            self.files,
            self.truth,
            score,
            positive=data.positive,
            direction=self.directions[self.scores.index(score)],
            sample_weight=data.weight,
            frequency=data.frequency,
            missing=data.missing,
            scheduler=scale.scheduler,
            **vars(data.reading),
        )

    @contextmanager
    def explaining(self) -> Iterator[None]:
        """Reword the library's errors, so that they name columns, lines and options."""
        try:
            yield
        except PositiveClassError as error:
            typed = self.data.positive
            problem = "" if typed is None else f" None is {typed!r}."
            raise InputError(
                f"Column {self.truth!r} has the labels {listed(error.levels)}.{problem} Say which "
                f"is the positive class, as in --positive {shlex.quote(str(max(error.levels)))}"
            ) from None
        except InputError as error:
            if isinstance(error, NotBinaryError):
                error.remedy = REMEDIES[error.cause]
            columns = {"y_true": self.truth, "y_score": self.scores[0], "y_pred": self.scores[0]}
            columns |= self._sampling_columns | {f"scores[{name!r}]": name for name in self.scores}
            if isinstance(error, RowError) and self.table and error.argument in columns:
                error = self.table.explain(error, columns[error.argument])
            message, start = str(error), str(error).partition(" ")[0]
            if start in columns:
                message = f"Column {columns[start]!r}{message.removeprefix(start)}"
            for library, command in WORDING.items():
                message = message.replace(library, command)
            raise InputError(message) from None
