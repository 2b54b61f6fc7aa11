"""Messages name arguments in the terms of their reader, and leave users' words alone."""

import pickle

import pytest
from click.testing import CliRunner

import rocwise as rw
from rocwise._command.main import app
from rocwise._command.wording import in_command_terms
from rocwise._common.errors import Argument, ByInterface, InputError, RowError, naming


def test_arguments_become_options_even_after_pickling():
    remedy = naming("Try {direction:lower} or {at_least}, not {name!r}", name="{x}")
    errors = {
        "--weight is bad.": InputError(
            Argument("sample_weight"), " is bad.", ByInterface(" Use f.")
        ),
        "--truth has a gap at row 3 (counting from 0). Try --direction lower or --at-least, "
        "not '{x}'": RowError("y_true", 3, "a gap", remedy),
        "plain text": InputError("plain text"),
    }
    for expected, error in errors.items():
        copy = pickle.loads(pickle.dumps(error))
        assert (in_command_terms(copy.message), str(copy)) == (expected, str(error))
    assert remedy == "Try direction='lower' or at_least, not '{x}'"


def test_python_reads_arguments_as_its_own():
    with pytest.raises(InputError, match=r"^correlation and margin .* as versus\.$") as caught:
        rw.sample_size(0.8, margin=0.1)
    assert caught.value.args == (str(caught.value),)


@pytest.mark.parametrize("name", ["method=xgb", "sample_weight", "n_positive y_score", "{margin}"])
def test_users_words_are_never_rewritten(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    (tmp_path / name).mkdir()
    rows = [f"{name},0.{tenths},1,1" for tenths in (1, 2)] + ["b,0.8,0,x", "b,0.9,0,1"]
    (tmp_path / name / "t.csv").write_text("\n".join([f"y,{name},good,bad", *rows]))

    def output(*options):
        return CliRunner().invoke(app, ["report", f"{name}/", "--truth", "y", *options]).output

    assert f"{name}/t.csv, line 4" in output("--score", "bad", "--positive", name)
    assert f"{name!r}, 'good'" in output("--score", "absent")
    assert f"{name}: The AUC is clearly under 0.5" in (
        notes := output("--score", name, "--score", "good", "--positive", name)
    )
    assert f"mean {name!r}, use --direction lower;" in notes
