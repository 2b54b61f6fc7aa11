"""Evaluate classifiers and diagnostic markers.

>>> import rocwise as rw
>>> rw.binary([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8]).auc()
AUC = 0.750
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

# Each name is imported when first used, so that `import rocwise` and `--help` cost nothing.
_HOMES = {
    "_core.errors": ("InputError",),
    "_evaluations.binary": ("Binary", "binary"),
    "_evaluations.confusion": ("Confusion", "confusion"),
    "_evaluations.curve": ("Curve",),
    "_evaluations.cutoff": ("Cutoff",),
    "_evaluations.cutoff_file": ("load_cutoff",),
    "_evaluations.display": ("Table",),
    "_evaluations.goals": ("cost",),
    "_evaluations.groups": ("Groups",),
    "_evaluations.models": ("Models", "models"),
    "_evaluations.multiclass": ("Multiclass", "multiclass"),
    "_evaluations.multilabel": ("Multilabel", "multilabel"),
    "_evaluations.regression": ("Regression", "regression"),
    "_files.read": ("read",),
    "_inference.compare": ("Comparison", "compare"),
    "_inference.estimate": ("Estimate", "Interval"),
    "_inference.power": ("sample_size",),
    "_report.page": ("report",),
    "_streams.accumulator": ("Accumulator",),
    "_streams.sketch": ("Sketch",),
}
_HOME_OF = {name: home for home, names in _HOMES.items() for name in names}
__all__ = sorted(_HOME_OF)

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name in ("dask", "metrics", "sklearn"):
            return import_module(f"rocwise.{name}")
        if name not in _HOME_OF:
            raise AttributeError(f"module 'rocwise' has no attribute {name!r}")
        globals()[name] = getattr(import_module(f"rocwise.{_HOME_OF[name]}"), name)
        return globals()[name]

    def __dir__() -> list[str]:
        return [*__all__, "__version__", "metrics"]
