"""What a report adds when its groups are pooled."""

from rocwise._analysis.base import Measured
from rocwise._analysis.groups import GroupAnalysis
from rocwise._common.text import interval_text, number_text
from rocwise._report.content import Answer, Cell, Page, Picture, Ranged, Section, Sheet
from rocwise._report.methods import cite
from rocwise._report.phrases import capitalised, cell, joined
from rocwise._report.views import drawer, forest_picture
from rocwise._results.collections.pooled import PooledEstimate


def with_pooled(page: Page, groups: GroupAnalysis, whose: str = "") -> Page:
    """`whose` names the model, if the page has several."""
    if not groups.pooled:
        return page
    named = {_called(pooled): pooled for pooled in groups.pooled.values()}
    (name, lead), level, sure = next(iter(named.items())), groups.level, groups.level_text
    text = (
        f"That is the {sure} prediction interval for its true {name}"
        f"{f' of {whose}' * bool(whose)}. In a typical group it is {number_text(lead)} ({sure} "
        f"interval {interval_text(*lead.ci(level))})."
    )
    headline = interval_text(*lead.prediction(level))
    page.answers.append(Answer("What would a new group get?", headline, text))
    header = ["Statistic", f"Pooled ({sure} interval)", "In a new group", f"I² ({sure} interval)"]
    rows = [_row(name, pooled, level) for name, pooled in named.items()]
    blocks: list[Picture | Sheet] = [_forest(pooled, level) for pooled in named.values()]
    blocks.append(
        Sheet("Pooled over groups", header, rows, "", "half" if len(blocks) % 2 else "full")
    )
    page.sections.insert(bool(whose) + 1, Section("Pooled" + f" ({whose})" * bool(whose), blocks))
    scales = joined(f"{name} on the {pooled.scale} scale" for name, pooled in named.items())
    sentence = (
        f"Groups were pooled by random-effects meta-analysis ({scales}), with the variance between "
        f"them estimated by REML {cite('Debray et al. 2017', 'Viechtbauer 2005')}. Prediction "
        f"intervals add that variance, and I² has a Q-profile interval "
        f"{cite(*lead.i_squared_ci().references)}."
    )
    page.methods += [sentence] * (sentence not in page.methods)
    page.terms["Prediction interval"] = (
        "Groups truly differ, so a new one need not be typical. This is where its true value is "
        "likely to lie. More groups make the pooled value surer, but leave this interval wide."
    )
    page.terms["I²"] = (
        f"The share of the groups' scatter that is not chance, here {lead.i_squared:.0%}. "
        "It grows with the size of the groups, so go by the prediction interval."
    )
    return page


def _called(pooled: PooledEstimate) -> str:
    return pooled.name.removeprefix("pooled ") + f" at {pooled.rule}" * bool(pooled.rule)


def _row(name: str, pooled: PooledEstimate, level: float) -> list[Cell]:
    low, high = pooled.i_squared_ci(level)
    return [
        capitalised(name),
        cell(Measured(pooled, level)),
        interval_text(*pooled.prediction(level)),
        Ranged(f"{pooled.i_squared:.0%}", f"({low:.0%} to {high:.0%})"),
    ]


def _forest(pooled: PooledEstimate, level: float) -> Picture:
    title = f"{capitalised(_called(pooled))} of each group"
    rows = len(pooled.table(level)["group"]) + 2
    caption = (
        "The diamond is the pooled value with its interval, and the bar the prediction interval."
    )
    return forest_picture(drawer(pooled, level), rows, caption=caption, title=title)
