"""The options that make the truth an event which happens over time."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated

from rocwise._command.parameters import Option
from rocwise._command.parsing import typed_number
from rocwise._common.errors import InputError

# The statistics of all of follow-up. Every other needs --at-time.
CONCORDANCES = ("concordance", "uno")


@dataclass(kw_only=True)
class Timing:
    """With --time, --truth says how each row's follow-up ended."""

    time: Annotated[
        str | None,
        Option(
            metavar="COLUMN", help="Follow-up times. --truth is then the event, or 0 if censored."
        ),
    ] = None
    at_time: Annotated[
        str | None, Option(metavar="TIME", help="With --time: evaluate the event by this time.")
    ] = None
    cause: Annotated[
        str | None, Option(metavar="CODE", help="With --time: the event to predict, of several.")
    ] = None
    censored: Annotated[
        list[str] | None,
        Option(metavar="CODE", help="With --time: a code of censored rows, if not 0. Repeatable."),
    ] = None

    def __post_init__(self) -> None:
        given = {"--at-time": self.at_time, "--cause": self.cause, "--censored": self.censored}
        for option, value in given.items():
            if value not in (None, []) and not self:
                raise InputError(f"{option} needs follow-up times. Name their column with --time.")
        self.horizon = None if self.at_time is None else typed_number("--at-time", self.at_time)

    def __bool__(self) -> bool:
        return self.time is not None

    @property
    def is_open(self) -> bool:
        """Whether there are times, but no one time to go by."""
        return bool(self) and self.horizon is None

    def need_horizon(self, options: Mapping[str, object]) -> None:
        """Refuse these options if they have no one time to go by."""
        for option, given in options.items():
            if given and self.is_open:
                raise InputError(f"{option} is for the event by one time. Give it with --at-time.")

    def refuse(self, remedies: Mapping[str, tuple[object, str]]) -> None:
        """Refuse these options beside --time, each with its remedy."""
        for option, (given, remedy) in remedies.items():
            if given and self:
                raise InputError(f"{option} does not go with --time. {remedy}")
