"""The jobs that the page and the command both call.

A task's name is its place: "table.load" is `load` in `tasks/table.py`, and "fit" is `fit` in
`tasks/fit.py`. A module is imported when one of its tasks is first asked for.
"""

import pkgutil
from collections.abc import Callable, Generator, Mapping, MutableMapping
from dataclasses import dataclass
from importlib import import_module
from importlib.util import find_spec
from inspect import signature
from typing import Any, TypeAlias

from centroidal.errors import InputError
from centroidal.options import Option, check_options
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


def find_task(name: str) -> Task:
    module, _, function = name.partition(".")
    path = f"{__name__}.{module}"
    if module.isidentifier() and find_spec(path):
        found = getattr(import_module(path), function or module, None)
        if isinstance(found, Task):
            return found
    raise InputError(f"There is no task {name!r}.")


def all_tasks() -> dict[str, Task]:
    """Every task by name. This imports them all, so it is for the build and the tests."""
    return {
        module.name if name == module.name else f"{module.name}.{name}": value
        for module in pkgutil.iter_modules(__path__)
        for name, value in vars(import_module(f"{__name__}.{module.name}")).items()
        if isinstance(value, Task)
    }
