"""The jobs that the page and the command both call."""

from collections.abc import Callable, Generator, Mapping, MutableMapping
from dataclasses import dataclass
from inspect import signature
from typing import Any, TypeAlias

from centroidal.support.errors import InputError
from centroidal.support.options import Option, check_options, without_nulls
from centroidal.work import Work

# What one view or command keeps between calls, such as the table that it has loaded.
# Assign to its keys, and change only caches in place: the page's calls work on shallow copies.
State: TypeAlias = MutableMapping[str, Any]


STREAM = Option(
    "stream", "any", help="The command's open file, to write to in place of returning bytes."
)


@dataclass(frozen=True)
class Task:
    """A function and its table of options."""

    function: Callable[..., Any]
    options: tuple[Option, ...]

    def run(self, values: Mapping[str, Any], state: State | None = None) -> Work[Any]:
        """Check `values` against the table, then do the job. None means an option's default."""
        arguments = check_options(self.options, without_nulls(values))
        if "state" in signature(self.function).parameters:
            arguments["state"] = {} if state is None else state
        outcome = self.function(**arguments)
        return (yield from outcome) if isinstance(outcome, Generator) else outcome


def task(*options: Option) -> Callable[[Callable[..., Any]], Task]:
    """Declare a task. It takes each option by name, and `state` if it has such a parameter."""
    return lambda function: Task(function, options)


def kept(state: State, key: str, remedy: str) -> Any:
    """What an earlier task has left in `state`."""
    if state.get(key) is None:
        raise InputError(f"There is nothing to work on yet. {remedy}")
    return state[key]
