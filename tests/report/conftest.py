import html
import json
import re

import numpy as np
import pytest

import rocwise as rw


class Report:
    """A written report, as its reader and its script see it."""

    def __init__(self, path):
        self.path, self.html = path, path.read_text("utf-8")
        blocks = re.findall(r'<script type="application/json">(.*?)</script>', self.html)
        self.explorers = [json.loads(block) for block in blocks]
        visible = re.sub(r"(?s)<(script|style)\b.*?</\1>", "", self.html)
        visible = re.sub(r'</a>|<a class="term"[^>]*>', "", visible)
        self.text = " ".join(html.unescape(re.sub(r"<[^>]*>", " ", visible)).split())

    def check_counts(self, ev, index=0, number=float, step=1):
        text = self.explorers[index]["text"]
        stops = list(
            zip(*(text[name] for name in ("threshold", "tp", "fp", "fn", "tn")), strict=True)
        )
        for threshold, *shown in stops[::step]:
            c = ev.at(None if threshold == "flag nobody" else number(threshold))
            counts = [float(count.replace(",", "")) for count in shown]
            assert counts == pytest.approx([c.tp, c.fp, c.fn, c.tn], abs=5e-3, rel=0)


@pytest.fixture(scope="session")
def write(tmp_path_factory):
    def write(evaluation, **options):
        return Report(
            rw.report(evaluation, tmp_path_factory.mktemp("report") / "a.html", **options)
        )

    return write


@pytest.fixture(scope="session")
def rows():
    rng = np.random.default_rng(0)
    truth = rng.random(300) < 0.35
    return truth, 1 / (1 + np.exp(1 - 1.5 * truth - rng.normal(size=300)))


@pytest.fixture(scope="session")
def read():
    return Report
