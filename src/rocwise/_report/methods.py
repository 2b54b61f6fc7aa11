"""The methods paragraph, which says what was done for this report and nothing else.

A section adds its own sentences to `page.methods`, and cites with `cite`. The sentences on
intervals follow from the values in the page's tables, and the references from what is cited.
"""

import re
from collections.abc import Iterable, Iterator

from rocwise import __version__
from rocwise._analysis.base import Measured
from rocwise._analysis.scores import ScoreAnalysis
from rocwise._common.references import REFERENCES, references_for
from rocwise._inference.estimate import statistic_of
from rocwise._report.content import Live, Page, Picture, Ranged, Sheet
from rocwise._report.phrases import counted, joined
from rocwise._results.access import Sampling

MANUAL = "rocwise manual"
KEYS = {text: MANUAL if key.endswith(".md") else key for key, text in REFERENCES.items()}
SOURCES = {key: text for text, key in KEYS.items()} | {
    MANUAL: f"{MANUAL}, version {__version__}: docs/formulas.md, on the program's own rules."
}
# What the printed name of an interval or a test stands for. The design fills in the braces.
METHODS = {
    "delong-wilson": "Wilson's score method with {delong}",
    "delta-wilson": "Wilson's score method with the delta method's {variance}",
    "jackknife-wilson": "Wilson's score method with the jackknife's {variance}",
    "wilson": "Wilson's score method{on_size}",
    "score": "a score interval built from Wilson's limits for the underlying proportions{on_size}",
    "log": "the log method{on_size}, giving way to a score interval where a cell had under "
    "five rows",
    "gamma": "a gamma interval on the delta method's {variance}, allowing for one unseen row",
    "skewed-wald": "Wald's method with the larger of the model's and the sandwich {variance}, "
    "widened for skewness",
    "folded-score": "an inverted test that allows for the noise which inflates a mean distance",
    "hartung-knapp": "Hartung and Knapp's method, but no narrower than for one common value",
    "obuchowski-rockette": "a t interval on Hillis's degrees of freedom, widened as far as the "
    "readers' own limits lie beyond Wald's",
    "fixed-readers": "Wald's method, widened as far as the readers' own limits lie beyond theirs",
    "paired delong": "a paired test with {delong}",
    "paired delta": "a paired test with the delta method's {variance}",
    "paired jackknife": "a paired test with the jackknife's {variance}",
    "paired zou-donner": "combining the two confidence intervals with their correlation",
    "joint delong": "Hotelling's test with {delong}",
    "joint tukey": "Tukey's range test",
    "joint cochran": "Cochran's Q, computed from the groups' confidence limits",
    "joint rao-scott": "Cochran's Q, with Rao and Scott's correction for shared clusters",
    "unpaired zou-donner": "combining the two groups' confidence intervals",
    "cluster-paired zou-donner": "combining the two groups' confidence intervals, with the "
    "correlation that shared clusters give them",
}
INDEPENDENT_CENSORING = (
    "This assumes independent censoring: that the end of follow-up is related to neither the "
    "outcome nor the score."
)


def cite(*sources: str) -> str:
    """Such as "(Holm 1979; Wilson 1927)", for keys of REFERENCES or a result's `references`."""
    keys = dict.fromkeys(KEYS[REFERENCES.get(source, source)] for source in sources)
    return f"({'; '.join(sorted(keys, key=MANUAL.__eq__))})" if keys else ""


def described(methods: Iterable[str], sampling: Sampling) -> str:
    """The printed names of intervals or tests, in words that are true under this design."""
    names, words = dict.fromkeys(map(_family, methods)), _design_words(sampling)
    text = joined(METHODS.get(name, f"the {name} method") for name in names)
    adapted = (key for word in re.findall(r"{(\w+)}", text) for key in _sources(sampling, word))
    return f"{text.format_map(words)} {cite(*references_for(', '.join(names)), *adapted)}".strip()


def _family(method: str) -> str:
    """Names that one description covers. A chosen cut's correction has a sentence of its own."""
    if method.startswith(("obuchowski-rockette+", "fixed-readers+")):
        return method.partition("+")[0]
    return method.removeprefix("corrected ").replace("log+score", "log")


def _is_survey(sampling: Sampling) -> bool:
    return sampling.weighted or sampling.censored or bool(sampling.strata)


def _design_words(sampling: Sampling) -> dict[str, str]:
    variance, delong = "variance", "DeLong's variance"
    if _is_survey(sampling):
        variance = "design-based variance"
        delong = "a design-based form of DeLong's variance"
        delong += ", summed within clusters" * bool(sampling.clusters)
    elif sampling.clusters:
        variance = "cluster-robust variance"
        delong = "Obuchowski's form of DeLong's variance for clustered data"
    on_size = " on an effective sample size" * (variance != "variance")
    return {"variance": variance, "delong": delong, "on_size": on_size}


def _sources(sampling: Sampling, word: str) -> list[str]:
    if word == "on_size":
        return ["Kish 1965"] * bool(_is_survey(sampling) or sampling.clusters)
    for_clusters = ["Obuchowski 1997"] * bool(sampling.clusters and word == "delong")
    return ["Lumley 2010"] * _is_survey(sampling) + for_clusters


def picking(what: str, limit: str) -> str:
    return (
        f"For {what}, the {limit} limit allows for that choice by Bonferroni's adjustment "
        f"{cite('Benjamini, Hechtlinger and Stark 2019')}."
    )


def design(analysis: ScoreAnalysis) -> list[str]:
    """What was left out, and how the rows were weighted, stratified and clustered."""
    sentences, sampling = [], analysis.sampling
    if dropped := analysis.evaluation.dropped:
        were = "was" if dropped == 1 else "were"
        sentences.append(f"{counted(dropped, 'row')} with a missing value {were} excluded.")
    allowed = []
    if sampling.weighted:
        sentences.append("Estimates were weighted by sampling weights, which were taken as known.")
        allowed.append("the weights")
    if sampling.censored:
        sentences += [
            f"A further {counted(analysis.evaluation.n_censored, 'row')} had been censored by that "
            "time. The others were therefore weighted by the inverse of the Kaplan-Meier "
            "probability of remaining uncensored, which was estimated anew in each group or "
            f"resample {cite('Uno et al. 2007', 'Blanche, Dartigues and Jacqmin-Gadda 2013')}.",
            INDEPENDENT_CENSORING,
        ]
        allowed.append("the estimation of the censoring weights")
    if sampling.strata:
        allowed.append(f"sampling within {counted(sampling.strata, 'stratum', 'strata')}")
    if sampling.clusters:
        allowed.append(f"correlation within each of {sampling.clusters:,} clusters")
    if allowed:
        quantiles = ", with t quantiles" * bool(sampling.clusters)
        sentences.append(f"Intervals and tests allow for {joined(allowed)}{quantiles}.")
    return sentences


def complete(page: Page) -> None:
    """Add what the page's figures and tables call for, and list the sources of all."""
    blocks = [block for section in page.sections for block in section.blocks]
    pictures = [each for explorer in page.explorers for each in explorer.pictures.values()]
    pictures += [block for block in blocks if isinstance(block, Picture)]
    cells = (c for block in blocks if isinstance(block, Sheet) for row in block.rows for c in row)
    values = [cell.source for cell in cells if isinstance(cell, Ranged) and cell.source is not None]
    page.methods += dict.fromkeys(sentence for each in pictures for sentence in each.methods)
    page.methods += _interval_sentences([*values, *page.measured], page.sampling)
    page.methods.append(f"Analyses used rocwise {__version__}.")
    page.methods = _cited_once(page.methods)
    paragraph = " ".join(map(str, page.methods))
    # The sentence on the cut changes with it, and the script then shows the sources of that one.
    others = " ".join(cut["text"]["method"] for e in page.explorers for cut in e.data["named"])
    cited = sorted((key for key in SOURCES if key in paragraph + others), key=str.casefold)
    page.references = {key: SOURCES[key] for key in cited}


def _cited_once(sentences: list[str | Live]) -> list[str | Live]:
    """A source stands at its first mention. A sentence that follows the cut keeps its own."""
    seen: set[str] = set()

    def unseen(brackets: re.Match[str]) -> str:
        keys = brackets[1].split("; ")
        if not SOURCES.keys() >= {*keys}:
            return brackets[0]
        new = [key for key in keys if key not in seen]
        seen.update(new)
        return f" ({'; '.join(new)})" if new else ""

    return [re.sub(r" \(([^()]+)\)", unseen, s) if isinstance(s, str) else s for s in sentences]


def _interval_sentences(values: list[Measured], sampling: Sampling) -> Iterator[str]:
    by_method: dict[str, dict[str, Measured]] = {}
    for each in sorted(values, key=lambda each: "AUC" not in each.name):
        method = _family(each.interval.method)
        # The log method's sentence covers the score interval of a ratio with an empty cell.
        if method == "score" and statistic_of(each.estimate).measure.is_ratio:
            method = "log"
        if method != "undefined":
            by_method.setdefault(method, {}).setdefault(each.name, each)
    if by_method:
        yield f"All confidence intervals are two-sided, at {values[0].level_text}."
    seen: set[str] = set()
    for method, named in by_method.items():
        # Such as the MCC of all classes, and then that of one against the rest.
        names = joined(_with_source(v) + " at a threshold" * (n in seen) for n, v in named.items())
        seen.update(named)
        yield f"For {names} we used {described([method], sampling)}."
    if any(each.among > 1 and each.highest is None for each in values):
        yield "Where a table shows only the extremes, they have Bonferroni's adjustment for all."


def _with_source(value: Measured) -> str:
    of_interval, citations = value.interval.references, statistic_of(value.estimate).citations
    own = (text for text in references_for("", *citations) if text not in of_interval)
    return f"{value.name} {cite(*own)}".strip()
