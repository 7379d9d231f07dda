"""The jobs that the page and the command both call."""

from collections.abc import Callable, Generator, Mapping, MutableMapping
from dataclasses import dataclass
from inspect import signature
from typing import Any, TypeAlias

from centroidal.support.options import Option, check_options
from centroidal.work import Work

# What one view or command keeps between calls, such as the table that it has loaded.
# Assign to its keys: the page rebuilds a lost state by repeating the calls that did.
State: TypeAlias = MutableMapping[str, Any]


@dataclass(frozen=True)
class Task:
    """A function and its table of options."""

    function: Callable[..., Any]
    options: tuple[Option, ...]

    def run(self, values: Mapping[str, Any], state: State | None = None) -> Work[Any]:
        """Check `values` against the table, then do the job."""
        arguments = check_options(self.options, values)
        if "state" in signature(self.function).parameters:
            arguments["state"] = {} if state is None else state
        outcome = self.function(**arguments)
        return (yield from outcome) if isinstance(outcome, Generator) else outcome


def task(*options: Option) -> Callable[[Callable[..., Any]], Task]:
    """Declare a task. It takes each option by name, and `state` if it has such a parameter."""
    return lambda function: Task(function, options)
