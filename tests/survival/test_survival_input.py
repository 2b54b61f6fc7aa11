"""How times, codes and columns of risks are read, and what is refused."""

import numpy as np
import pandas as pd
import pytest

import rocwise as rw

TIME = np.array([1, 2, 3, 4, 5, 6, 7, 8])
EVENT = np.array([1, 0, 1, 1, 0, 1, 0, 0])
CAUSE = np.array([1, 0, 2, 1, 0, 1, 2, 0])
RISK = np.array([0.9, 0.5, 0.3, 0.8, 0.4, 0.1, 0.6, 0.2])
BY_TIME = np.column_stack((RISK, RISK[::-1]))


def auc(*columns, at=4, **options):
    return rw.survival(*columns, **options).at_time(at).auc()


@pytest.mark.parametrize(
    ("event", "options"),
    [
        (EVENT.astype(bool), {}),
        (EVENT.astype(float), {}),
        (EVENT * 2, {}),
        (EVENT + 1, {"censored": 1}),
        (np.where(EVENT, "Yes", "No"), {}),
        (np.where(EVENT, "death", "Censored"), {}),
        (np.where(EVENT, "dead", "alive"), {"censored": "alive"}),
        (1 - EVENT, {"censored": 1}),
        (pd.Series(EVENT == 0, name="censored"), {"censored": 1}),
        (pd.Series(EVENT, name="censored"), {"censored": 0}),
        (pd.Series(EVENT, name="cens"), {}),
        (np.where(EVENT, "dead", ["alive", "lost"] * 4), {"censored": ["Alive", "lost"]}),
        (np.where(EVENT, 1, [0, 9] * 4), {"censored": {0, 9}}),
        (pd.Series(EVENT, dtype="category"), {"cause": 1}),
    ],
)
def test_codes_that_leave_no_doubt(event, options):
    assert auc(TIME, event, RISK, **options) == auc(TIME, EVENT, RISK)


def test_causes_by_name():
    named = np.array(["censored", "relapse", "death"])[CAUSE]
    ev = rw.survival(TIME, named, RISK, cause="relapse").at_time(4)
    assert (ev.auc(), ev.positive) == (auc(TIME, CAUSE, RISK, cause=1), "event relapse by time 4")


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"event": CAUSE}, "several kinds of event: 1, 2.*cause=1"),
        ({"event": EVENT + 1}, "codes 1 and 2, and no 0.*censored=1.*censored=0"),
        ({"event": EVENT + 1, "cause": 2}, "codes 1 and 2, and no 0"),
        ({"event": np.where(EVENT, "dead", "alive")}, "no 0 for censored rows.*censored='alive'"),
        ({"event": 2 * EVENT - 1, "cause": 1}, "no 0 for censored rows"),
        ({"event": CAUSE + 1, "cause": 2}, "codes 1, 2, 3, and no 0 for censored rows"),
        ({"event": pd.Series(1 - EVENT, name="CNSR")}, "called 'CNSR'.*censored=1.*censored=0"),
        ({"event": "is_censored", "data": {"is_censored": EVENT == 0}}, "called 'is_censored'"),
        ({"score": {"m1_5y": RISK, "m1_4y": RISK}, "times": [4, 5]}, "another order: 4, 5"),
        ({"event": CAUSE, "cause": 3}, "cause is 3, but the events are 1, 2"),
        ({"event": CAUSE, "cause": 0}, "cause is 0, but the events are 1, 2"),
        ({"censored": 9}, "censored is 9, but the codes are"),
        ({"event": 0 * EVENT}, "every row is censored"),
        ({"event": RISK}, "swapped"),
        ({"time": TIME - 2}, "time has the negative value -1 at row 0"),
        ({"time": np.where(TIME == 3, np.nan, TIME)}, "time has a missing value at row 2"),
        ({"time": np.where(TIME == 3, np.inf, TIME)}, "infinity beside an event at row 2"),
        ({"time": TIME[1:]}, "time has 7 rows"),
        ({"score": BY_TIME}, "2 columns.*times=.*mapping"),
        ({"score": BY_TIME.tolist()}, "2 columns.*times=.*mapping"),
        ({"score": [[0.5], *BY_TIME[1:].tolist()], "times": [3, 4]}, "length"),
        ({"score": BY_TIME.T, "times": [3, 4]}, "one row a subject"),
        ({"score": BY_TIME, "times": [3, 3]}, "1 different times"),
        ({"score": {3: RISK, 4: RISK}}, "could be times or models"),
        ({"score": {3: RISK, 4: RISK}, "times": [3, 5]}, "Make them agree"),
        ({"score": BY_TIME, "times": [3, 5]}, "is 4, but the score has a column for each of 3, 5"),
        ({"at": 8}, "follow-up ends at 8.*under 8"),
        ({"at": 0.5}, "no event by 0.5. The first is at 1"),
        ({"at": -1}, "zero or more"),
        ({"at": float("nan")}, "zero or more"),
        ({"at": [1, 2]}, "Pass one time"),
    ],
)
def test_refusals(changes, message):
    given = {"time": TIME, "event": EVENT, "score": RISK} | changes
    with pytest.raises(rw.InputError, match=message):
        auc(given.pop("time"), given.pop("event"), given.pop("score"), **given)


@pytest.mark.parametrize(
    "score",
    [
        BY_TIME,
        BY_TIME.tolist(),
        pd.DataFrame(BY_TIME),
        pd.DataFrame(BY_TIME, columns=["early", "late"]),
        {6: RISK[::-1], 4: RISK},
        {"risk4": RISK, "risk6": RISK[::-1]},
    ],
)
def test_a_column_for_each_time(score):
    sv = rw.survival(TIME, EVENT, score, times=[4, 6])
    assert sv.curve().y.tolist() == [auc(TIME, EVENT, RISK), auc(TIME, EVENT, RISK[::-1], at=6)]
    assert sv.concordance("uno", 4) == rw.survival(TIME, EVENT, RISK).concordance("uno", 4)
    assert "Harrell's C up to 6" in repr(sv)
    with pytest.raises(rw.InputError, match="horizon is needed"):
        sv.concordance()


def test_models_may_have_columns_by_time_and_their_own_direction():
    scores = {"model": BY_TIME, "marker": -RISK}
    models = rw.survival(TIME, EVENT, scores, direction={"marker": "lower"}, times=[4, 6])
    assert models.table("auc@time=4")["auc@time=4"].tolist() == [auc(TIME, EVENT, RISK)] * 2
    assert models.compare()["model", "marker"].name == "Harrell's C up to 6"


def test_a_time_meets_the_times_in_their_own_precision():
    narrow = (TIME / 10).astype(np.float32)
    assert auc(narrow, EVENT, RISK, at=0.3) == auc(TIME, EVENT, RISK, at=3)


def test_never_having_the_event_may_be_an_infinite_time():
    assert auc(np.where(TIME == 8, np.inf, TIME), EVENT, RISK) == auc(TIME, EVENT, RISK)


def test_notes():
    rng = np.random.default_rng(0)
    x = rng.normal(size=400)
    fails, leaves = rng.exponential(np.exp(-x)), rng.uniform(0, 3, 400)
    time, event, surviving = np.minimum(fails, leaves), fails < leaves, np.exp(-np.exp(x))
    sv = rw.survival(time, event, x)
    assert sv.notes == sv.at_time(1).notes == []
    assert f"Only {(time > 2.2).sum()} rows remain at risk after 2.2" in sv.at_time(2.2).notes[0]
    backwards = rw.survival(time, event, surviving)
    assert "for probabilities of survival, take 1 minus each" in backwards.notes[0]
    assert "set direction to 'lower'" in backwards.at_time(1).notes[0]
