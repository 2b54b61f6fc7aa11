"""The evaluation of each score of two classes, in memory or on Dask."""

from typing import Any

from rocwise._command.dataset import Dataset
from rocwise._command.options import Scaling
from rocwise._common.errors import InputError
from rocwise._data.events import censored_zero, check_name
from rocwise._results.evaluations.models import Models, models
from rocwise._results.evaluations.survival_input import survival
from rocwise._results.evaluations.survival_models import SurvivalModels


def evaluate(dataset: Dataset, scaling: Scaling | None = None, by: str | None = None) -> Models:
    if scaling:
        return _on_dask(dataset, scaling, by)
    dataset.data.timing.need_horizon({"This command": True})
    if (horizon := dataset.data.timing.horizon) is not None:
        return evaluate_over_time(dataset).at_time(horizon)
    scores, ways = {name: dataset[name] for name in dataset.scores}, dataset.data.directions
    return models(dataset[dataset.truth], scores, dataset.positive, ways, **dataset.sampling)


def evaluate_over_time(dataset: Dataset) -> SurvivalModels:
    timing, scores = dataset.data.timing, {name: dataset[name] for name in dataset.scores}
    assert timing.time is not None
    columns = dataset[timing.time], dataset[dataset.truth], scores
    check_name(dataset.truth, timing.censored or None)
    codes = timing.censored or filter(None, [censored_zero(dataset.value_labels)])
    cause, censored = dataset.label(timing.cause), list(map(dataset.label, codes)) or None
    return survival(*columns, cause, dataset.data.directions, censored=censored, **dataset.sampling)


def _on_dask(dataset: Dataset, scaling: Scaling, by: str | None) -> Models:
    try:
        from rocwise.dask import binary_from_files, models_from_files
    except ModuleNotFoundError as error:
        raise InputError(str(error)) from None
    data, (first, *others) = dataset.data, dataset.scores
    options: dict[str, Any] = vars(dataset.conversion.options) | data.sampling
    options["scheduler"] = scaling.scheduler
    if others or by or data.cluster:
        return models_from_files(
            dataset.files, score_columns=dataset.scores, direction=data.directions, by=by, **options
        )
    # One score alone needs no rows kept, only their counts.
    alone = binary_from_files(
        dataset.files, score=first, direction=data.directions[first], **options
    )
    return Models({first: alone})
