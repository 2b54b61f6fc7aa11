"""The entry point: it parses the options and runs one command."""

import gc
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from importlib import import_module
from typing import Any

import click

import rocwise
from rocwise._command import requests, study_requests
from rocwise._command.own_rows import settle_own_rows
from rocwise._command.parameters import filled, parameters_of
from rocwise._command.reader_requests import ReaderStudy
from rocwise._command.status import discard_unwritten, status_of, unwind_when_terminated
from rocwise._command.terminal import announce_compiling
from rocwise._command.wording import naming_columns
from rocwise._common.errors import InputError

# Each command's options. Its module, which has the same name, is imported only if it runs.
COMMANDS: dict[str, type] = {
    "report": requests.Report,
    "threshold": requests.Choose,
    "apply": requests.Apply,
    "compare": requests.Compare,
    "accuracy": study_requests.Accuracy,
    "zones": study_requests.Divide,
    "calibration": study_requests.Calibration,
    "readers": ReaderStudy,
    "sample-size": requests.PlanStudy,
}


class _Command(click.Command):
    """Refuses an option that is given twice, where the parser would keep the last in silence."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        ctx.meta["typed"] = [ctx.info_name, *args]
        *_, given = self.make_parser(ctx).parse_args(list(args))
        for option, count in Counter(given).items():
            if count > 1 and not option.multiple and not option.is_eager:
                names = " or ".join([*option.opts, *option.secondary_opts])
                ctx.fail(f"{names} is given {count} times, but takes one value. Give it once.")
        return super().parse_args(ctx, args)


class _InOrder(click.Group):
    """Lists the commands as they were given, and not by name."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


def _command(name: str, group: type) -> click.Command:
    @click.pass_context
    def run(ctx: click.Context, /, **values: Any) -> None:
        ctx.exit(status_of(lambda: _run(name, filled(group, values), ctx.meta["typed"])))

    options, about = list(parameters_of(group)), group.__doc__
    return _Command(name, callback=run, params=options, help=about, short_help=about)


@click.group(
    "rocwise",
    cls=_InOrder,
    commands=[_command(name, group) for name, group in COMMANDS.items()],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(rocwise.__version__, message="rocwise %(version)s")
def app() -> None:
    """Evaluate classifiers and diagnostic markers.

    Exit status: 0 done, 1 a gate not passed, 2 bad input or usage, 3 a fault in rocwise.
    """


def _run(name: str, request: Any, typed: list[str]) -> int | None:
    if sys.stdout is None:
        raise InputError("Standard output is closed. Send it to a file or to /dev/null instead.")
    module = f"rocwise._command.{name.replace('-', '_')}"
    if not isinstance(request, requests.OnData):
        with announce_compiling():
            return import_module(module).run(request)

    from rocwise._command.dataset import Dataset

    settle_own_rows(request)
    with ThreadPoolExecutor(1) as pool:  # Numba takes as long to load as a large file to read.
        loading = pool.submit(import_module, module)
        pool.submit(import_module, "numba.np.arrayobj")  # which the first kernel would wait for
        dataset = Dataset(typed, request)
    with announce_compiling(), naming_columns(dataset):
        return loading.result().run(request, dataset)


def _tune_interpreter() -> None:
    """Settings that suit one short run, and that a library must not make for its caller."""
    # A run is mostly imports, whose objects live to the end. Collecting them wastes a fifth of it.
    gc.set_threshold(200_000)
    # Reading gives up the interpreter often, and must not wait 5 ms each time to get it back.
    sys.setswitchinterval(1e-4)
    # Once glibc has freed one block this large, it reuses smaller ones instead of mapping anew.
    bytes(30 << 20)


def main() -> None:
    """Run the command line."""
    _tune_interpreter()
    unwind_when_terminated()
    try:
        # On Windows, Click would expand patterns in every word, even in a column's name.
        sys.exit(status_of(partial(app, prog_name="rocwise", windows_expand_args=False)))
    finally:
        discard_unwritten()
        gc.freeze()
