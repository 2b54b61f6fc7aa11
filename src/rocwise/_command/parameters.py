"""From the annotated fields of a dataclass to Click's parameters, and from their values back."""

from collections.abc import Iterator
from dataclasses import MISSING, Field, fields, is_dataclass
from types import NoneType
from typing import Annotated, Any, Literal, get_args, get_origin

import click


class Option:
    """A field that is given by name: its own unless `spellings` say otherwise.

    The settings are those of `click.Option`.
    """

    def __init__(self, *spellings: str, **settings: Any) -> None:
        self.spellings, self.settings = spellings, settings

    def parameter(self, name: str, kind: Any, is_list: bool, **given: Any) -> click.Parameter:
        spellings = self.spellings or ("--" + name.replace("_", "-"),)
        given |= {"is_flag": True} if kind is bool else {"type": kind, "multiple": is_list}
        given["show_default"] = True
        return click.Option([*spellings, name], **given | self.settings)


class Positional(Option):
    """A field that is given by its place."""

    def parameter(self, name: str, kind: Any, is_list: bool, **given: Any) -> click.Parameter:
        given |= {"type": kind, "nargs": -1 if is_list else 1}
        return click.Argument([name], **given | self.settings)


def not_blank(ctx: click.Context, parameter: click.Parameter, value: str | None) -> str | None:
    """A callback. Else a shell's unset variable would pass for an option that was left out."""
    if value == "":
        raise click.BadParameter("it is empty. Name a column, or leave the option out.")
    return value


def parameters_of(group: Any) -> Iterator[click.Parameter]:
    """Those of a dataclass and of the dataclasses inside it."""
    for field in fields(group):
        yield from parameters_of(field.type) if is_dataclass(field.type) else [_parameter(field)]


def _parameter(field: Field[Any]) -> click.Parameter:
    is_marked = get_origin(field.type) is Annotated
    kind, marker = get_args(field.type) if is_marked else (field.type, Option())
    if NoneType in get_args(kind):
        kind = get_args(kind)[0]
    if is_list := get_origin(kind) is list:
        (kind,) = get_args(kind)
    if get_origin(kind) is Literal:
        kind = click.Choice(get_args(kind))
    given = {"required": True} if field.default is MISSING else {"default": field.default}
    return marker.parameter(field.name, kind, is_list, **given)


def filled(group: Any, values: dict[str, Any]) -> Any:
    """A dataclass, and those inside it, from the values that Click has parsed."""
    arguments = {}
    for field in fields(group):
        value = filled(field.type, values) if is_dataclass(field.type) else values[field.name]
        arguments[field.name] = (list(value) or None) if isinstance(value, tuple) else value
    return group(**arguments)
