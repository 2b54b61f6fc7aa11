"""The report in headless Chromium, opened as a file."""

import os
import shutil

import numpy as np
import polars as pl
import pytest
from click.testing import CliRunner

import rocwise as rw
from rocwise._command.main import app
from rocwise._common.text import interval_text, percent, value_text

FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
NAMES = ["</script><b>", "$x^$ _a [red] <!-- 模型"]
GRADES = ["low", "medium", "high"]
DESKTOP = {"width": 1280, "height": 1400}
PHONE = {"viewport": {"width": 360, "height": 800}, "has_touch": True, "is_mobile": True}
LABELS = ["<img src=x>", "{{ 7 * 7 }}"]


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("There is no chromium on the PATH.")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=FLAGS)


@pytest.fixture(scope="module")
def models():
    """The first has too many cuts to keep them all. The second flags low scores, and has ties."""
    rng = np.random.default_rng(7)
    truth = rng.random(6000) < 0.2
    first, second = rng.normal(size=(2, 6000)) + np.outer([2, -1], truth)
    scores = dict(zip(NAMES, (first, second.round(1)), strict=True))
    labels = np.array(LABELS)[truth.astype(int)]
    return rw.models(labels, scores, positive=LABELS[1], direction={NAMES[1]: "lower"})


@pytest.fixture(scope="module")
def payments():
    """Rare positives, and a score of each awkward kind. Every cut is a stop."""
    rng = np.random.default_rng(8)
    fraud = rng.random(260) < 0.15
    noisy = rng.normal(size=(3, 260)) + 1.5 * fraud
    noisy[1, :6] = np.inf, np.inf, -np.inf, -np.inf, np.inf, -np.inf
    grades = pl.Series(np.array(GRADES)[np.digitize(noisy[2], [0, 1])], dtype=pl.Enum(GRADES))
    columns = {"narrow": (noisy[0] / 9).astype(np.float32), "falling": -noisy[1], "grade": grades}
    return pl.DataFrame(columns | {"fraud": fraud * 1, "shop": rng.choice(["a", "b", "c"], 260)})


@pytest.fixture(scope="module")
def weighted(payments):
    return rw.models(
        payments["fraud"],
        payments["narrow", "falling", "grade"],
        direction={"falling": "lower"},
        sample_weight=np.where(payments["fraud"], 1, 1234),
    )


@pytest.fixture(scope="module")
def faults():
    return []


@pytest.fixture(autouse=True)
def no_console_message_and_no_request(faults):
    yield
    assert not faults


@pytest.fixture(scope="module")
def opened(browser, faults):
    """Opens a report in a tab that stays open for later tests, and clears its address."""
    tabs = {}

    def opened(report, **options):
        address, key = report.path.as_uri(), (report, str(options))
        if key not in tabs:
            tab = tabs[key] = browser.new_page(**{"viewport": DESKTOP, "locale": "en-US"} | options)
            tab.on("console", lambda message: faults.append(message.text))
            tab.on("pageerror", faults.append)
            tab.on("request", lambda it: it.url.startswith(address) or faults.append(it.url))
            tab.goto(address)
        elif options.get("java_script_enabled", True):
            tabs[key].evaluate("history.replaceState(null, '', '#'), readAddress()")
        return tabs[key]

    return opened


@pytest.fixture(scope="module")
def report(models, write):
    return write(models)


@pytest.fixture(scope="module")
def weighted_report(weighted, payments, write):
    return write(weighted, groups=payments["shop"])


@pytest.fixture
def page(opened, report):
    return opened(report)


@pytest.fixture
def phone(opened, report):
    return opened(report, **PHONE)


@pytest.fixture
def weighted_page(opened, weighted_report):
    return opened(weighted_report)


class Explorer:
    def __init__(self, page, ev):
        page.select_option("#shown", label=ev.name)
        self.page, self.ev, self.panel = page, ev, page.locator(".explorer:not([hidden])")
        self.slider = self.panel.locator("[type=range]")

    def text(self, name):
        return self.panel.locator(f"[data-show={name}]").first.text_content()

    def press(self, label):
        self.panel.locator("button", has_text=label).press("Enter")

    def type(self, **fields):
        for name, value in fields.items():
            self.panel.locator(f"[data-field={name}]").fill(str(value))
        return self.panel.locator("output").text_content()

    def threshold(self):
        """The threshold on show, once the four counts have proved to be those of `ev.at`."""
        text, *counts = self.panel.locator(".rule [data-show], .matrix b").all_text_contents()
        threshold = None if text == "flag nobody" else text if text in GRADES else float(text)
        assert counts == [f"{count:,}" for count in self.ev.at(threshold).matrix.ravel()]
        return threshold

    def confusion(self):
        return self.ev.at(self.threshold())

    def drag(self, target, start, end):
        target.scroll_into_view_if_needed()
        box, mouse = target.bounding_box(), self.page.mouse
        for (x, y), then in ((start, mouse.down), (end, mouse.up)):
            mouse.move(box["x"] + x * box["width"], box["y"] + y * box["height"], steps=2)
            then()


@pytest.fixture(params=NAMES, ids=["higher", "lower"])
def explorer(request, page, models):
    return Explorer(page, models[request.param])


def test_the_mouse_moves_the_slider(explorer):
    found = []
    for end in (0.2, 0.55, 0.9):
        explorer.drag(explorer.slider, (0.4, 0.5), (end, 0.5))
        found.append(explorer.threshold())
    assert found[0] < found[1] < found[2]


def test_the_keyboard_moves_the_slider(explorer):
    found = []
    for key in ("Home", "ArrowRight", "PageUp", "ArrowRight", "End"):
        explorer.slider.press(key)
        found.append(explorer.threshold())
    assert found[1] < found[2] < found[3]
    assert found[-1 if explorer.ev.direction == "higher" else 0] is None
    assert "false positives" in explorer.slider.get_attribute("aria-valuetext")


def test_dragging_on_the_roc_curve_moves_the_point_along_the_drawn_line(explorer):
    cut, plot = explorer.ev.best().confusion, explorer.panel.locator("[data-plot=roc]")
    explorer.drag(plot, (0.9, 0.1), (cut.fpr, 1 - cut.sensitivity))
    assert explorer.ev.at(explorer.threshold()).fpr == pytest.approx(cut.fpr, abs=0.04)
    on_the_line = """plot => {
        const dot = plot.querySelector(".point").getBoundingClientRect();
        const line = plot.parentNode.querySelector('path[style*="stroke:#0072b2"]');
        const centre = new DOMPoint(dot.x + dot.width / 2, dot.y + dot.height / 2);
        return line.isPointInStroke(centre.matrixTransform(line.getScreenCTM().inverse()));
    }"""
    assert plot.evaluate(on_the_line)
    assert explorer.panel.locator("[data-plot=pr]").evaluate(on_the_line)


def test_dragging_on_the_distributions_moves_their_line(explorer):
    plot = explorer.panel.locator("[data-plot=scores]")
    explorer.drag(plot, (0.3, 0.5), (0.6, 0.5))
    explorer.threshold()
    box, line = plot.bounding_box(), plot.locator(".line").bounding_box()
    assert (line["x"] - box["x"]) / box["width"] == pytest.approx(0.6, abs=0.02)


def test_buttons_jump_to_the_best_cuts(explorer):
    best = explorer.ev.best
    for name, cut in {
        "Best F1": best("f1"),
        "Sensitivity ≥ 90%": best("specificity", at_least={"sensitivity": 0.9}),
        "Best Youden's J": best(),
    }.items():
        explorer.press(name)
        assert explorer.confusion() == cut.confusion


def as_shown(rate):
    return value_text(rate, *rate.ci(), percent), interval_text(*rate.ci(), percent)


def test_a_goal_has_rates_that_allow_for_its_choice_and_the_methods_follow(explorer):
    explorer.press("Sensitivity ≥ 90%")
    later = explorer.ev.best("specificity", at_least={"sensitivity": 0.9}).validate()
    for name in ("sensitivity", "ppv"):
        shown = explorer.text(f"{name}_later"), explorer.text(f"{name}_limits")
        assert shown == as_shown(later.rate(name))
    assert "allow for choosing the cut for this goal" in explorer.text("basis")
    methods = explorer.page.text_content(".methods")
    assert f"({explorer.text('rule')}) was chosen" in methods
    assert "highest specificity with sensitivity >= 0.9" in methods
    assert "Youden's J, and" not in methods
    assert explorer.page.locator("[data-key^=Harrell]").is_visible()


def test_a_cut_set_by_hand_has_intervals_that_say_what_they_leave_out(explorer):
    explorer.drag(explorer.slider, (0.4, 0.5), (0.85, 0.5))
    for name in ("sensitivity", "specificity", "ppv", "npv", "accuracy"):
        shown = explorer.text(name), explorer.text(f"{name}_limits")
        assert shown == as_shown(explorer.confusion().rate(name))
    for name in ("f1", "mcc", "youden", "lr_positive", "lr_negative"):
        assert explorer.text(f"{name}_limits") == interval_text(
            *explorer.confusion().rate(name).ci()
        )
    assert not explorer.text("sensitivity_later")
    assert "do not allow for picking it" in explorer.text("basis")
    assert explorer.text("sensitivity_limits") in explorer.text("citation")
    assert f"set by hand ({explorer.text('rule')})" in explorer.page.text_content(".methods")
    assert explorer.page.locator("[data-key^=Harrell]").is_hidden()


def test_the_groups_follow_the_model_and_the_cut(weighted_page, weighted, payments):
    explorer = Explorer(weighted_page, weighted["falling"])
    explorer.type(threshold=-0.25)
    sheet = weighted_page.locator(".sheet", has_text="Rates of each group")
    assert sheet.locator("h3").inner_text() == "Rates of each group at falling ≤ -0.25"
    shown = sheet.locator("[data-label=Specificity] span:first-child > span").all_text_contents()
    groups = explorer.ev.by(payments["shop"]).values()
    assert shown == [percent(group.at(-0.25).specificity) for group in groups]
    best = max(weighted.values(), key=lambda each: each.auc())
    assert f"Gaps between groups at {best.name} " in weighted_page.text_content("main")


def test_two_costs_find_the_cheapest_cut(explorer):
    for alarm, miss in ((1, 20), (3, 1), (1, 1), (0, 1), (1, 0)):
        verdict = explorer.type(fp=1) and explorer.type(fn=miss, fp=alarm)
        cut = explorer.ev.best(rw.cost(fp=alarm, fn=miss))
        assert explorer.confusion() == cut.confusion
        assert f"costs {cut.total_cost:,.0f} in all" in verdict
    assert "zero or more" in explorer.type(fn=-1)


def test_costs_carry_to_another_model_and_show_at_every_cut(page, models):
    first, second = (each.best(rw.cost(fp=2, fn=30)) for each in models.values())
    verdict = Explorer(page, models[NAMES[0]]).type(fp=2, fn=30)
    assert verdict.endswith(f"{NAMES[1]} {second.total_cost:,.0f}.")
    explorer = Explorer(page, models[NAMES[1]])
    assert explorer.panel.get_by_label("A miss").input_value() == "30"
    assert explorer.confusion() == second.confusion
    assert "at 2 for a false positive and 30 for" in page.text_content(".methods")
    explorer.slider.press("PageUp")
    there = explorer.confusion()
    assert explorer.text("cost") == f"{2 * there.fp + 30 * there.fn:,}"
    assert 2 * there.fp + 30 * there.fn > second.total_cost > first.total_cost


@pytest.mark.parametrize("choice", [{"threshold": -0.33}, {"rows": 500}, {"fp": 3}])
def test_a_link_restores_the_model_the_costs_and_the_cut(page, models, choice):
    explorer = Explorer(page, models[NAMES[1]])
    explorer.type(fn=12.5, **choice)
    page.click("nav a[href='#methods']")
    before = explorer.panel.inner_text()
    page.reload()
    assert explorer.panel.inner_text() == before
    assert "12.5 per miss" in before
    assert explorer.text("rule") in page.inner_text(".own-cut")


def test_a_drag_reaches_the_address(page, models):
    explorer = Explorer(page, models[NAMES[0]])
    explorer.drag(explorer.slider, (0.4, 0.5), (0.7, 0.5))
    assert page.evaluate("location.hash").endswith(f"&threshold={explorer.text('threshold')}")


def follow(page, address):
    page.evaluate("to => new Promise(done => (onhashchange = done, location.hash = to))", address)


@pytest.mark.parametrize(
    ("address", "left_out"),
    [
        ("model=gone&threshold=0.5", "model=gone, threshold=0.5"),
        ("threshold=<b>", "threshold=<b>"),
        ("threshold=0x1", "threshold=0x1"),
        ("rows=", "rows="),
        ("goal=half", "goal=half"),
        ("goal=cheapest&fp=&fn=9", "fp=, fn=9, goal=cheapest"),
        ("fp=-1", "fp=-1"),
    ],
)
def test_a_spoilt_link_leads_to_the_start_and_says_so(page, models, address, left_out):
    explorer = Explorer(page, models[NAMES[0]])
    assert page.locator(".stale").is_hidden()
    follow(page, address)
    assert page.inner_text(".stale:visible code") == left_out
    assert explorer.confusion() == explorer.ev.best().confusion
    assert explorer.text("alarm") == explorer.text("miss") == "1"


def test_going_back_and_forward_restores_each_cut(page, models):
    explorer = Explorer(page, models[NAMES[0]])
    explorer.type(threshold=1.5)
    follow(page, "rows=500")
    for step, threshold in (("back", 1.5), ("forward", explorer.threshold())):
        page.evaluate(f"new Promise(done => (onhashchange = done, history.{step}()))")
        assert explorer.threshold() == threshold


@pytest.fixture(scope="module")
def costed(rows, write):
    """Two models' probabilities, of which the one with a very long name has a cut by costs."""
    truth, scores, name = rows[0][:60], rows[1][:60], "gradient_boosting_" * 5
    pair = rw.models(truth, {"short": scores.round(1), name: scores})
    cut = pair[name].best(rw.cost(fp=0.5, fn=40))
    return pair, cut, write(pair, threshold=cut)


def test_the_costs_that_chose_a_cutoff_fill_the_fields(opened, costed):
    pair, cut, report = costed
    assert f"Costs {cut.total_cost:.3g} ( 0.5 per false alarm, 40 per miss)" in report.text
    page = opened(report)
    explorer = Explorer(page, pair["short"])
    assert explorer.panel.get_by_label("A miss").input_value() == "40"
    explorer.type(fp=1, fn=1)
    page.reload()
    assert explorer.text("miss") == "1"


@pytest.mark.parametrize("width", [360, 700, 1280])
def test_a_long_name_pushes_no_table_off_the_page(opened, costed, width):
    page = opened(costed[-1])
    page.set_viewport_size({"width": width, "height": 800})
    hidden = "all => all.map(it => it.scrollWidth - it.clientWidth)"
    assert max(page.locator("html, .scroll").evaluate_all(hidden)) == 0


def test_a_typed_threshold_is_kept_and_meets_scores_in_their_precision(
    weighted_page, weighted, payments
):
    explorer, score = Explorer(weighted_page, weighted["narrow"]), payments["narrow"][9]
    for typed in ("0.1", "-0.0123", repr(score), repr(score + 1e-12), repr(score + 1e-7)):
        assert not explorer.type(threshold=typed)
        assert explorer.threshold() == float(typed)
    assert explorer.type(threshold=5) == "No score reaches 5."
    assert explorer.threshold() is None
    assert "Enter a threshold" in explorer.type(threshold="high")


def test_typing_among_more_cuts_than_stops(page, models):
    explorer = Explorer(page, models[NAMES[0]])
    assert not explorer.type(threshold=1.5)
    assert explorer.threshold() == 1.5
    stops = explorer.page.evaluate("shown.data.gaps")
    last, beyond = next(
        pair for pair in zip(stops["last"], stops["beyond"], strict=True) if None not in pair
    )
    assert "not a stop" in explorer.type(threshold=beyond)
    assert explorer.confusion() == explorer.ev.at(last)
    assert not explorer.type(rows="1,000")
    assert explorer.confusion().tp + explorer.confusion().fp == 1000
    tied = Explorer(page, models[NAMES[1]])
    assert "No stop flags exactly 1,000" in tied.type(rows=1000)
    assert tied.confusion() == tied.ev.best("sensitivity", at_most={"flagged": 1000}).confusion


@pytest.mark.parametrize(
    ("score", "choice"),
    [
        ("narrow", "Best F1"),
        ("narrow", {"rows": 77}),
        ("narrow", {"threshold": 0.1234}),
        ("narrow", {"rows": 0}),
        ("falling", {"fn": 5000}),
        ("falling", {"threshold": "-inf"}),
        ("falling", {"rows": 260}),
        ("falling", {"rows": 0}),
        ("grade", {"threshold": "medium"}),
    ],
    ids=str,
)
def test_a_saved_cut_flags_what_the_page_counts(
    weighted_page, weighted, payments, tmp_path, score, choice
):
    explorer = Explorer(weighted_page, weighted[score])
    explorer.press(choice) if isinstance(choice, str) else explorer.type(**choice)
    with weighted_page.expect_download() as download:
        explorer.press("Save this cut")
    saved, rows, flagged = (tmp_path / n for n in ("cutoff.json", "rows.parquet", "out.parquet"))
    download.value.save_as(saved)
    payments.write_parquet(rows)
    result = CliRunner().invoke(app, ["apply", str(saved), str(rows), "--output", str(flagged)])
    assert result.exit_code == 0, result.output
    flags, seen = pl.read_parquet(flagged)[:, -1].to_numpy() == 1, explorer.confusion()
    truth, cutoff = payments["fraud"].to_numpy() == 1, rw.load_cutoff(saved)
    assert (seen.tp, seen.fp) == (sum(flags & truth), 1234 * sum(flags & ~truth))
    assert explorer.text("rows") == str(flags.sum())
    assert explorer.text("flagged") == f"{seen.tp + seen.fp:,}"
    assert cutoff.confusion == seen
    if "fn" in choice:
        best = explorer.ev.best(rw.cost(fp=1, **choice))
        assert (cutoff.goal, cutoff.total_cost) == (best.goal, best.total_cost)
    assert cutoff.rule.replace(">=", "≥").replace("<=", "≤") == explorer.text("rule")


def test_rare_positives_get_a_logarithmic_axis(weighted_page, weighted):
    explorer = Explorer(weighted_page, weighted["narrow"])
    places, rates, plot = [], [], explorer.panel.locator("[data-plot=log]")
    for rows in (30, 90, 260):
        explorer.type(rows=rows)
        places.append(plot.locator(".point").bounding_box()["x"])
        rates.append(explorer.confusion().fpr)
    assert np.divide(*np.diff(places)) == pytest.approx(np.divide(*np.diff(np.log(rates))), 0.01)
    explorer.press("Linear axis")
    assert plot.is_hidden()
    assert explorer.panel.locator("[data-plot=roc]").is_visible()
    assert weighted_page.evaluate("location.hash").endswith("&axis=linear")


def test_printing_keeps_the_cut_and_the_costs(page, models):
    explorer = Explorer(page, models[NAMES[1]])
    explorer.type(fp=2, fn=30)
    page.emulate_media(media="print")
    top, body = page.inner_text("#answer"), explorer.panel.inner_text()
    page.emulate_media(media="screen")
    for text in (top, body):
        assert explorer.text("rule") in text
        assert "(2 per false alarm, 30 per miss)" in text
    assert "Save this cut" not in body


def test_a_term_opens_its_explanation(page):
    page.locator("#answer a", has_text="Youden's J").click()
    assert page.inner_text("details[open] summary").startswith("Youden's J")
    assert page.evaluate("document.activeElement.getBoundingClientRect().top < innerHeight")


def test_names_appear_as_typed(page):
    assert page.title() == f"Comparison of {NAMES[0]} and {NAMES[1]}"
    assert set(NAMES) <= set(page.locator("svg text").all_text_contents())
    assert all(f"Truly “{label}”" in page.inner_text("body") for label in LABELS)
    assert not page.locator("img").count()


def test_a_phone_shows_all_and_has_room_for_fingers(opened, weighted_report):
    phone = opened(weighted_report, **PHONE)
    assert phone.evaluate("document.documentElement.scrollWidth") == 360

    def each(selector, measure):
        return phone.locator(f":is({selector}):visible").evaluate_all(f"all => all.map({measure})")

    assert min(each("button, input, select, summary, nav a", "it => it.offsetHeight")) >= 44
    assert max(each(".scroll, .matrix b", "it => it.scrollWidth - it.clientWidth")) == 0
    assert max(each(".matrix b, .rates b", "it => it.getClientRects().length")) == 1


def test_it_reads_without_scripts(opened, report, models):
    still, cut = opened(report, java_script_enabled=False), models[NAMES[0]].best()
    panel = still.locator(".explorer:visible")
    counts = panel.locator(".matrix b").all_text_contents()
    assert counts == [f"{count:,}" for count in cut.confusion.matrix.ravel()]
    bar, track = (panel.locator(f"{it}[data-bar=ppv])").bounding_box() for it in (":is(", ":has(>"))
    assert bar["width"] / track["width"] == pytest.approx(cut.confusion.ppv, abs=0.01)
    assert not panel.locator("button:visible, input:visible").count()


def test_the_script_starts_where_the_page_was_written(opened, report):
    pages = opened(report), opened(report, java_script_enabled=False)
    live, still = (
        each.locator(".explorer:visible [data-show]").all_text_contents() for each in pages
    )
    assert live == still


def test_a_phone_can_read_the_numbers_of_a_forest_plot(phone):
    pixels = phone.locator("svg[aria-label='AUC of each model']").evaluate(
        """svg => [...svg.querySelectorAll("text")].map(text =>
            parseFloat(getComputedStyle(text).fontSize) * text.getScreenCTM().a)"""
    )
    assert min(pixels) > 10


def test_a_finger_presses_a_button(phone, models):
    explorer = Explorer(phone, models[NAMES[0]])
    explorer.panel.locator("button", has_text="Best F1").tap()
    assert explorer.confusion() == explorer.ev.best("f1").confusion


@pytest.mark.parametrize("start", [(0.05, 0.6), (0.5, 0.05)], ids=["up", "across"])
def test_a_finger_drags_the_point_along_the_roc_curve(phone, models, start):
    explorer, end = Explorer(phone, models[NAMES[0]]), (0.05, 0.35)
    plot = explorer.panel.locator("[data-plot=roc]")
    plot.evaluate("it => it.scrollIntoView({block: 'center'})")
    box, screen = plot.bounding_box(), phone.context.new_cdp_session(phone)

    def touch(kind, *places):
        points = [
            {"x": box["x"] + x * box["width"], "y": box["y"] + y * box["height"]} for x, y in places
        ]
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})

    touch("touchStart", start)
    touch("touchEnd")  # A tap brings the point here.
    touch("touchStart", start)
    for place in np.linspace(start, end, 8)[1:].tolist():
        touch("touchMove", place)
    touch("touchEnd")
    phone.evaluate("new Promise(requestAnimationFrame)")
    assert explorer.ev.at(explorer.threshold()).sensitivity == pytest.approx(0.65, abs=0.05)
    assert plot.bounding_box() == box


@pytest.mark.parametrize(
    ("locale", "costs", "unclear"),
    [
        (None, {"2,5": 2.5, "0,125": 0.125, "1.250": 1.25, "1,000.5": 1000.5}, "1,000"),
        ("de-DE", {"2,5": 2.5, "2.5": 2.5, "1.000,5": 1000.5, "1 000": 1000, "1e1": 10}, "1.000"),
    ],
)
def test_a_cost_is_read_as_it_was_meant(opened, report, models, locale, costs, unclear):
    explorer = Explorer(opened(report, **{"locale": locale} if locale else {}), models[NAMES[0]])

    def verdict(typed):
        field = explorer.panel.get_by_label("A miss")
        field.fill(typed[:-1])
        field.press(typed[-1])
        return explorer.panel.locator("output").inner_text()

    for typed, cost in costs.items():
        assert f"and {cost} per miss" in verdict(typed)
        assert explorer.confusion() == explorer.ev.best(rw.cost(fp=1, fn=cost)).confusion
    assert "Is that 1000 or 1?" in verdict(unclear)
    assert all("zero or more" in verdict(typed) for typed in ("1,2,3", ",", "2x"))


def swipe(target, step):
    """Move a finger by 15 steps from near the target's right end. Returns how far it scrolled."""
    target.evaluate("it => it.scrollIntoView({block: 'center', behavior: 'instant'})")
    box, screen = target.bounding_box(), target.page.context.new_cdp_session(target.page)
    start = target.page.evaluate("scrollY")
    x, y = box["x"] + 0.85 * box["width"], box["y"] + 0.6 * box["height"]
    for at, kind in enumerate(["touchStart", *["touchMove"] * 15, "touchEnd"]):
        points = [] if kind == "touchEnd" else [{"x": x + at * step[0], "y": y + at * step[1]}]
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    target.page.evaluate("new Promise(requestAnimationFrame)")
    return target.page.evaluate("scrollY") - start


@pytest.mark.parametrize("part", ["[data-plot=roc]", "[data-plot=scores]", "input[type=range]"])
def test_a_vertical_swipe_scrolls_and_leaves_the_cut(phone, models, part):
    explorer = Explorer(phone, models[NAMES[0]])
    target = explorer.panel.locator(part)
    before = explorer.threshold()
    scrolled = swipe(target, (0.5, -4))
    assert explorer.threshold() == before
    assert scrolled > 0


def test_a_finger_drags_the_slider_and_the_line(phone, models):
    explorer = Explorer(phone, models[NAMES[0]])
    swipe(explorer.slider, (-8, 0))
    assert explorer.slider.evaluate("it => it.value / it.max") == pytest.approx(0.47, abs=0.1)
    plot = explorer.panel.locator("[data-plot=scores]")
    swipe(plot, (-4, 0))
    box, line = plot.bounding_box(), plot.locator(".line").bounding_box()
    assert line["x"] == pytest.approx(box["x"] + 0.85 * box["width"] - 60, abs=5)
