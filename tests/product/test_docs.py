"""The manual's examples run, and its links lead somewhere.

Blocks marked `python` run in order in one namespace, and those with prompts as doctests.
In blocks marked `sh`, every line that starts with `rocwise` runs.
"""

import doctest
import re
import shlex
import shutil
from pathlib import Path

import matplotlib.pyplot as plt
import pytest
from click.testing import CliRunner

from rocwise._command.main import app

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def text_of(page):
    return page.read_text(encoding="utf-8")


def run_python(code, namespace, page):
    if not code.startswith(">>>"):
        exec(compile(code, page.name, "exec"), namespace)
        return
    examples = doctest.DocTestParser().get_doctest(code, namespace, page.name, None, 0)
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    assert runner.run(examples, clear_globs=False).failed == 0
    namespace.update(examples.globs)


def run_commands(code):
    printed = ""
    for line in code.replace("\\\n", " ").splitlines():
        command = line.split("&& ")[-1].removeprefix("python -m ")
        if command.startswith("rocwise "):
            result = CliRunner().invoke(app, shlex.split(command, comments=True)[1:])
            assert result.exit_code == 0, (command, result.output, result.exception)
            printed += result.stdout
    return printed


@pytest.mark.parametrize(
    "page",
    [
        page
        for page in PAGES
        if re.search("^```(python|sh)$", text_of(page), re.MULTILINE)
        and page.name != "guide-training.md"  # test_training_guide.py runs it.
    ],
    ids=lambda page: page.name,
)
def test_examples_run(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    namespace, printed = {"__name__": "example"}, ""
    for language, code in BLOCK.findall(text_of(page)):
        if language == "python":
            run_python(code, namespace, page)
        elif language == "sh":
            printed += run_commands(code)
        elif language == "output":  # What a command on this page printed, or a part of it.
            assert code.strip() in printed
    plt.close("all")


def test_links_lead_somewhere():
    links = [
        (page, target)
        for page in PAGES
        for target in re.findall(r"\]\(([^)#:]+)(?:#[^)]*)?\)", BLOCK.sub("", text_of(page)))
    ]
    assert [(page.name, link) for page, link in links if not (page.parent / link).exists()] == []
    assert {(page.parent / link).resolve() for page, link in links} >= set(PAGES[1:])


def test_links_to_sections_name_a_heading():
    def anchors(page):
        headings = re.findall(r"^#+ (.*)", BLOCK.sub("", text_of(page)), re.MULTILINE)
        return {re.sub(r"[^\w\- ]", "", each.lower()).replace(" ", "-") for each in headings}

    for page in (*PAGES, ROOT / "CHANGELOG.md"):
        for target, anchor in re.findall(r"\]\(([^)#:]*)#([^)]*)\)", text_of(page)):
            assert anchor in anchors(page.parent / (target or page.name)), (page.name, anchor)
