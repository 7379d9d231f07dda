"""The failure and the cautions that are addressed to users."""

import functools
import sys
import warnings
from collections.abc import Iterable

from centroidal.support.wording import LONGEST_MESSAGE, clipped


class InputError(ValueError):
    """Input that cannot be used. The message gives the place, the value and the remedy.

    `options` names those that are at fault or would mend it, for the command to show as flags and
    the page as controls. A message about an option's value opens with that option's name.
    `choices` are values for the first of them, where the input leaves only a few.
    """

    def __init__(self, message: str, *options: str, choices: Iterable[str] = ()) -> None:
        super().__init__(clipped(message, LONGEST_MESSAGE))
        self.options, self.choices = options, tuple(choices)


class Note(str):
    """A warning, with the `options` that change what it reports, and any `values` to give them."""

    options: tuple[str, ...]
    values: dict[str, str]

    def __new__(cls, message: str, *options: str, **values: str) -> "Note":
        note = super().__new__(cls, clipped(message, LONGEST_MESSAGE))
        note.options, note.values = (*options, *values), values
        return note


class ClusteringWarning(UserWarning):
    """The result is usable, but differs from what was asked for."""


def warn(messages: Iterable[str]) -> None:
    """On behalf of the public function that calls this."""
    for message in messages:
        theirs = getattr(sys.modules.get("sklearn.exceptions"), "ConvergenceWarning", None)
        warnings.warn(message, _also(theirs) if theirs else ClusteringWarning, stacklevel=3)


@functools.cache
def _also(base: type[Warning]) -> type[Warning]:
    """Filters for scikit-learn's warning catch ours too. None can exist before it is imported."""
    return type("ClusteringWarning", (ClusteringWarning, base), {"__reduce__": _as_plain})


def _as_plain(warning: Warning) -> tuple[type, tuple[object, ...]]:
    return ClusteringWarning, warning.args


def check_limit(what: str, amount: int, limit: int, unit: str, remedy: str) -> None:
    if amount > limit:
        raise InputError(f"{what} has {amount:,} {unit}, and the limit is {limit:,}. {remedy}")
