"""Evaluating files of any size, read by the strict readers wherever their tasks run."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from rocwise._common.errors import InputError, naming
from rocwise._common.types import Direction, Label, Missing
from rocwise._files.sources import File, Source
from rocwise._results.evaluations.binary import Binary
from rocwise._results.evaluations.models import Models, directions_of
from rocwise.dask._parts import ARGUMENTS, RANGE_SIZE, NewSink, Plan, ReadTasks, Survey
from rocwise.dask._records import Kept
from rocwise.dask._runner import ClusterRunner, LocalRunner, Runner, constant, task
from rocwise.dask._scores import ScoredData, argument_of

if TYPE_CHECKING:
    from distributed import Client

    from rocwise._files.conversion import Conversion
    from rocwise._files.table import FileTable

# A larger Parquet file is shared among several tasks. Text can only be read from its start.
PART_BYTES = 1 << 26
CONNECT_SECONDS = 10
ROLES = {"y_true": "label", "cluster": "identifier", "groups": "identifier"}


class Request(NamedTuple):
    """The columns by argument, and how the readers' cells are converted."""

    columns: Mapping[str, str]
    conversion: Conversion
    plan: Plan
    local_runner: Runner | None


class Part(NamedTuple):
    """One of a file's equal stretches of rows."""

    file: File
    number: int
    of: int


def binary_from_files(
    source: Source,
    truth: str,
    score: str,
    *,
    positive: Label = None,
    direction: Direction = "higher",
    sample_weight: str | None = None,
    frequency: str | None = None,
    cluster: str | None = None,
    missing: Missing = "raise",
    other_scores: Sequence[str] = (),
    scheduler: str | Client | None = None,
    range_size: int = RANGE_SIZE,
    **options: object,
) -> Binary:
    r"""Evaluate a score exactly from files of any size, as `rocwise.read` would read them.

    Parameters
    ----------
    source
        A file, a folder, a pattern or a list of those.
    truth, score, sample_weight, frequency, cluster
        The names of columns. They mean what they do in `rocwise.binary`.
    positive, direction, missing
        As in `rocwise.binary`.
    other_scores
        With `missing="drop"`, a row that lacks one of these columns is left out too, so that
        several scores can be evaluated on the same rows.
    scheduler
        The address of a Dask scheduler, or a client. Its workers must see the files at the same
        paths. With None, the work runs on this machine and keeps its counts on disk.
    range_size
        About how many distinct scores, or rows, one task holds.
    **options
        Those of `rocwise.read`, but for `join`.

    Returns
    -------
    Binary
        With many distinct scores it is a `LargeBinary`, whose count table stays in pieces.

    Examples
    --------
    >>> import io
    >>> binary_from_files(io.StringIO("y,p\n1,2\n0,1\n1,4\n0,3\n"), "y", "p").auc()
    AUC = 0.750
    """
    columns = dict(zip(ARGUMENTS, (truth, score, sample_weight, frequency), strict=True))
    reads_all = missing == "drop" or any(map(options.get, ("missing_code", "predicted", "levels")))
    # In the order of `other_scores`, which `predicted` follows.
    scores = [*(other_scores if reads_all else ()), score]
    files = FileData(source, columns | {"cluster": cluster}, scores, scheduler, options)
    plan = Plan(positive, direction, missing, range_size)
    scored = ScoredData(files.reading, plan, {score: direction}, ["y_score"], _numbered)
    return scored.binary(clustered=cluster is not None)


def models_from_files(
    source: Source,
    truth: str,
    score_columns: Sequence[str],
    *,
    positive: Label = None,
    direction: Direction | Mapping[Any, Direction] = "higher",
    sample_weight: str | None = None,
    frequency: str | None = None,
    cluster: str | None = None,
    missing: Missing = "raise",
    by: str | Sequence[str] | None = None,
    scheduler: str | Client | None = None,
    range_size: int = RANGE_SIZE,
    **options: object,
) -> Models:
    r"""Evaluate several scores from files of any size, so that their tests are paired.

    Parameters
    ----------
    source, truth, positive, sample_weight, frequency, cluster, missing, scheduler, range_size
        As in `binary_from_files`.
    score_columns
        The names of the scores.
    direction, by
        As in `models`.
    **options
        Those of `rocwise.read`, but for `join`.

    Returns
    -------
    Models
        With more than `range_size` rows, each is a `LargeBinary`.

    Examples
    --------
    >>> import io
    >>> rows = io.StringIO("y,old,new\n0,1,1\n0,3,2\n1,2,3\n1,4,4\n")
    >>> models_from_files(rows, "y", ["old", "new"]).compare()["old", "new"].difference
    -0.25
    """
    scores = score_columns
    if isinstance(scores, str) or not scores or len(set(scores)) < len(scores):
        raise InputError(f"The scores are {scores!r}. Name each once, as in ['old', 'new'].")
    named = {argument_of(name): name for name in scores}
    design = {"sample_weight": sample_weight, "frequency": frequency, "cluster": cluster}
    files = FileData(source, {"y_true": truth} | named | design, scores, scheduler, options)
    plan = Plan(positive, "higher", missing, range_size)
    directions = dict(zip(scores, directions_of(list(scores), direction), strict=True))
    return ScoredData(files.reading, plan, directions, list(named), _numbered).models(by)


def _numbered(groups: list[Any]) -> list[Any]:
    from rocwise.dask._slices import numbered_groups

    return numbered_groups(groups)


class FileData(NamedTuple):
    """Files, their columns by argument, and every score that a row must have."""

    source: Source
    columns: Mapping[str, str | None]
    scores: Sequence[str]
    scheduler: str | Client | None
    options: Mapping[str, Any]

    def reading(self, plan: Plan, sink: NewSink, groups: Mapping[str, Any]) -> ReadTasks:
        """A `Read` of these files."""
        from rocwise._files.table import conversion_of  # imports Polars

        if not all(isinstance(name, str) for name in groups.values()):
            raise InputError("The groups of files are columns of theirs. Pass their names.")
        positive, missing, options = plan.positive, plan.missing, self.options
        columns = {a: n for a, n in {**self.columns, **groups}.items() if n is not None}
        truth, scheduler = columns["y_true"], self.scheduler
        if [*self.scores, *columns.values()].count(truth) > 1:
            raise InputError(f"The column {truth!r} is the truth. Use it for nothing else.")
        if options.get("join") is not None:
            raise InputError(naming("{join} needs the rows in memory. Use rocwise.read."))
        roles = dict.fromkeys(self.scores, "score")
        for argument, name in columns.items():
            roles.setdefault(name, ROLES.get(argument.partition("[")[0], "number"))
        conversion = conversion_of(
            self.source, roles, truth=truth, positive=positive, missing=missing, **options
        )
        if options.get("negative"):
            positive = conversion.options.positive
        parts = [part for file in conversion.files for part in _parts_of(file)]
        runner = LocalRunner("threads") if scheduler is None else _connect(scheduler)
        with runner.closed_on_error():
            plan = plan._replace(positive=positive, folder=runner.folder)
            request = Request(columns, conversion, plan, runner if scheduler is None else None)
            shared = constant((sink, request, _known_labels(request, parts, runner)))
        tasks = [task(_read, shared, number, constant(part)) for number, part in enumerate(parts)]
        return ReadTasks(tasks, plan, runner)


def _connect(scheduler: Any) -> Runner:
    if not isinstance(scheduler, str):
        return ClusterRunner(scheduler)
    from distributed import Client

    try:
        client = Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TimeoutError):
        raise InputError(
            f"No Dask scheduler answers at {scheduler!r}. Check the address, such as "
            "tcp://HOST:8786, that `dask scheduler` printed."
        ) from None
    return ClusterRunner(client, owned=True)


def _size(file: File) -> int:
    return file.content.stat().st_size if isinstance(file.content, Path) else 0


def _parts_of(file: File) -> list[Part]:
    count = 1
    if (size := _size(file)) > PART_BYTES:
        with file.open() as stream:
            count = math.ceil(size / PART_BYTES) if stream.read(4) == b"PAR1" else 1
    return [Part(file, number, count) for number in range(count)]


def _known_labels(request: Request, parts: Sequence[Part], runner: Runner) -> list[str]:
    """Cells of the truth that show both classes. The first rows usually do.

    A part with one class cannot tell if its None is a class or missing, or its 1 text or a number.
    """
    shared, cells = constant(request), list[str]()
    for some in (parts[:1], parts[1:]):
        tasks = [task(_first_labels, shared, constant(part)) for part in some]
        found = runner.gather(tasks, "Finding the classes")
        cells += [cell for own, _ in found for cell in own]
        if any(has_both for _, has_both in found):
            break
    return list(dict.fromkeys(cells))


def _first_labels(request: Request, part: Part) -> tuple[list[str], bool]:
    from rocwise.dask._slices import first_labels, open_part

    reader = open_part(*part, request.conversion)
    return first_labels(reader, request.columns["y_true"], request.conversion)


def _read(
    shared: tuple[NewSink, Request, list[str]], number: int, part: Part
) -> tuple[list[Kept], Survey]:
    from rocwise.dask._slices import Checker, open_part, tables_of

    file, (new_sink, (columns, conversion, plan, runner), labels) = part.file, shared
    checker = Checker(file, columns, new_sink(plan, number), labels)
    tables = tables_of(open_part(*part, conversion), conversion, {columns["y_true"]: labels})
    if runner is not None and part.of == 1 and _size(file) > PART_BYTES:
        tables = _reporting(tables, file, runner.advance)
    for table in tables:
        checker.add(table)
    return checker.sink.finish(file.name, checker.spellings, checker.styles)


def _reporting(
    tables: Iterator[FileTable], file: File, advance: Callable[[float], None]
) -> Iterator[FileTable]:
    """Show progress through one long text file, guessing its rows from its first lines."""
    with file.open() as stream:
        start = stream.read(1 << 20)
    expected, rows, shown = _size(file) * (start.count(b"\n") + 1) / (len(start) + 1), 0, 0.0
    for table in tables:
        rows += table.rows + table.dropped
        share = min(rows / expected, 0.99)
        advance(share - shown)
        shown = share
        yield table
    advance(-shown)  # The runner counts the finished task.
