"""The entry point: it parses options, runs one command, and turns errors into exit statuses."""

import gc
import os
import sys
from collections.abc import Iterator
from dataclasses import MISSING, fields, is_dataclass
from importlib import import_module
from inspect import Parameter, Signature
from typing import Annotated, Any

import typer

import rocwise
from rocwise._command import options
from rocwise._command.terminal import announce_compiling, tell
from rocwise._core.errors import InputError

BAD_INPUT = 2
# Each command's options. Its module, which has the same name, is imported only if it runs.
COMMANDS: dict[str, type] = {
    "report": options.Report,
    "threshold": options.Choose,
    "apply": options.Apply,
    "compare": options.Compare,
    "sample-size": options.Plan,
}

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)


def _show_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"rocwise {rocwise.__version__}")
        raise typer.Exit


@app.callback()
def _rocwise(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Evaluate classifiers and diagnostic markers.

    Exit status: 0 done, 1 a gate not passed, 2 bad input or usage.
    """


def _parameters(group: Any) -> Iterator[Parameter]:
    """The options of a dataclass and of those inside it, in the flat form that Typer reads."""
    for field in fields(group):
        if is_dataclass(field.type):
            yield from _parameters(field.type)
        else:
            default = Parameter.empty if field.default is MISSING else field.default
            yield Parameter(
                field.name, Parameter.KEYWORD_ONLY, default=default, annotation=field.type
            )


def _filled(group: Any, values: dict[str, Any]) -> Any:
    return group(
        **{
            field.name: _filled(field.type, values)
            if is_dataclass(field.type)
            else values[field.name]
            for field in fields(group)
        }
    )


def _register(name: str, group: type) -> None:
    def command(**values: Any) -> None:
        raise typer.Exit(_run(name.replace("-", "_"), _filled(group, values)))

    parameters = list(_parameters(group))
    command.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
    command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    app.command(name, help=group.__doc__, short_help=group.__doc__)(command)


def _run(module: str, request: Any) -> int:
    try:
        run = import_module(f"rocwise._command.{module}").run
        with announce_compiling():
            return run(request) or 0
    except BrokenPipeError:  # The reader has what it wanted, as with `| head`.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 128 + 13
    except InputError as error:
        problem = str(error)
    except OSError as error:
        problem = f"{error.strerror or error}. Check the disk's space and the folder's permissions."
    except MemoryError:
        problem = "The data does not fit in memory. Try --out-of-core."
    tell(f"Error: {problem}")
    return BAD_INPUT


for _name, _group in COMMANDS.items():
    _register(_name, _group)


def main() -> None:
    """Run the command line."""
    # A run is mostly imports, whose objects live to the end. Collecting them wastes a fifth of it.
    gc.set_threshold(200_000)
    try:
        app(prog_name="rocwise")
    finally:
        gc.freeze()
