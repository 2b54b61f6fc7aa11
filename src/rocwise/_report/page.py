"""From an evaluation to one HTML file."""

from __future__ import annotations

import base64
import hashlib
from collections.abc import Callable, Iterable
from functools import cache, partial
from importlib.resources import files
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined, Template
from markupsafe import Markup

from rocwise import __version__
from rocwise._analysis.base import Analysis
from rocwise._analysis.jobs import ModelsJob, ScoresJob
from rocwise._analysis.over_time import HorizonAnalysis
from rocwise._analysis.readers import ReadersJob
from rocwise._analysis.scores import (
    BinaryAnalysis,
    ClassAnalysis,
    RegressionAnalysis,
    ScoreAnalysis,
)
from rocwise._analysis.subjects import analysis_of
from rocwise._analysis.survival_job import SurvivalJob
from rocwise._common.atomic import PathLike, check_output, replacing
from rocwise._common.text import printable
from rocwise._common.types import Columns
from rocwise._figures.words import told_apart
from rocwise._report import methods
from rocwise._report.classes import classes_page
from rocwise._report.content import Page
from rocwise._report.links import Links
from rocwise._report.over_time import survival_page
from rocwise._report.readers import readers_page
from rocwise._report.regression import regression_page
from rocwise._report.two_classes import binary_page, models_page
from rocwise._results.collections.groups import Groupable, Groups
from rocwise._results.collections.pooled import PooledEstimate
from rocwise._results.collections.readers import Readers
from rocwise._results.cutoffs.cutoff import Cutoff
from rocwise._results.evaluations.models import Models
from rocwise._results.evaluations.survival_models import SurvivalModels
from rocwise._results.measures import Thresholds
from rocwise._results.notes import joined_notes

# The characters of a name that a phone shows in a list.
OPTION_WIDTH = 28
# A word of more characters may break anywhere, so that its table fits.
LONG_WORD = 18
SCRIPTS = "input", "cuts", "page", "explorer"
PAGES: dict[type, Callable[[Any], Page]] = {
    BinaryAnalysis: binary_page,
    HorizonAnalysis: binary_page,
    ModelsJob: models_page,
    SurvivalJob: survival_page,
    ClassAnalysis: classes_page,
    RegressionAnalysis: regression_page,
    ReadersJob: readers_page,
}


def report(
    evaluation: Groupable
    | Models
    | SurvivalModels
    | Groups[Any]
    | PooledEstimate
    | Readers
    | Cutoff,
    path: PathLike,
    *,
    title: str | None = None,
    outcome: str | None = None,
    threshold: Thresholds = None,
    groups: Columns | None = None,
    level: float = 0.95,
    inputs: Iterable[PathLike] = (),
) -> Path:
    """Write one HTML file that explains an evaluation and works offline.

    Parameters
    ----------
    evaluation
        Of one score, several models, groups (pooled or not), readers, classes, labels or a
        regression. A Cutoff stands for the evaluation that it was chosen on, at that cut.
    path
        The file, which is written whole or not at all.
    title
        Replaces the page's own title.
    outcome
        What is predicted, such as "fraud". By default it is the name of the truth's column.
    threshold
        A number or a Cutoff, or a mapping of those by model or class. By default the report chooses
        by Youden's J.
    groups
        One label a row, for a section on each group's results.
    level
        That of every interval and test.
    inputs
        Files that the report must never replace.

    Returns
    -------
    pathlib.Path
        Where it was written.

    Examples
    --------
    >>> import tempfile, rocwise as rw
    >>> ev = rw.binary([0, 0, 1, 0, 1, 1], [1, 2, 3, 4, 5, 6])
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     "AUC 0.889" in report(ev, f"{folder}/report.html").read_text("utf-8")
    True
    """
    analysis = analysis_of(evaluation, level, threshold, groups)
    for each in analysis.scores.values() if isinstance(analysis, ScoresJob) else [analysis]:
        if outcome and isinstance(each, ScoreAnalysis | ReadersJob):
            each.outcome = outcome
    return write_page(analysis, path, title, inputs)


def write_page(
    analysis: Analysis,
    path: PathLike,
    title: str | None = None,
    inputs: Iterable[PathLike] = (),
    notes: Iterable[str] = (),
) -> Path:
    """`notes` tell what was done to the rows before they were evaluated."""
    target = check_output(path, inputs)
    page = PAGES[type(analysis)](analysis)
    page.title = page.title if title is None else title
    page.notes = joined_notes(notes, page.notes)
    methods.complete(page)
    html = _template().render(page=page, linked=Links(page.terms))
    with replacing(target) as draft:
        draft.write_text(html, "utf-8", newline="\n")
    return target


def _shown(value: Any) -> Any:
    """Control characters in users' words are spelled out, as they are in figures."""
    return printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value


@cache
def _template() -> Template:
    assets = files(__package__) / "assets"
    style = Markup((assets / "report.css").read_text("utf-8"))
    scripts = ((assets / "scripts" / f"{name}.js").read_text("utf-8") for name in SCRIPTS)
    script = Markup("\n".join(('"use strict";', *scripts)))
    environment = Environment(
        loader=PackageLoader(__package__, "assets"),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_shown,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["told_apart"] = partial(told_apart, width=OPTION_WIDTH)
    environment.tests["long"] = lambda text: any(len(word) > LONG_WORD for word in text.split())
    environment.policies["json.dumps_kwargs"] = {
        "separators": (",", ":"),
        "allow_nan": False,
        "ensure_ascii": False,
    }
    # The page's security policy lets this one script run, and no other.
    script_hash = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    shared = {"style": style, "script": script, "script_hash": script_hash, "version": __version__}
    return environment.get_template("page.html", globals=shared)
