"""An option is declared once. Requests, command-line flags and the page's controls follow it."""

import functools
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from difflib import get_close_matches
from numbers import Real
from pathlib import Path
from reprlib import repr as shortened
from typing import Any, Literal, TypeVar

from centroidal.support.errors import InputError

Record = TypeVar("Record")
Kind = Literal[
    "integer",
    "number",
    "flag",
    "effort",
    "choice",
    "text",
    "texts",
    "numbers",
    "file",
    "array",
    "any",
]

_IN_WORDS: dict[Kind, str] = {
    "integer": "a whole number",
    "number": "a number",
    "flag": "true or false",
    "effort": "true, false, a multiple of the usual work",
    "text": "text",
    "texts": "a list of names",
    "numbers": "a list of numbers",
    "file": "a file",
    "array": "an array of numbers",
}


@dataclass(frozen=True)
class Option:
    """One input of a task or a public function.

    A `file` reaches the task as a `Path`, `texts` and `numbers` as tuples, an `array` as a NumPy
    array (flat when it was a typed array) and `any` unchecked. An `effort` is a flag or a number.
    """

    name: str
    kind: Kind
    default: Any = None
    help: str = ""
    low: float | None = None
    high: float | None = None
    choices: tuple[str, ...] = ()  # beside another kind: words that it also takes, such as "auto"
    required: bool = False
    takes_none: bool = False  # as a value of its own, though the default is another
    label: str = ""  # of the page's control; the name in words unless given
    step: float | None = None  # of the page's control
    flag: str = ""  # on the command line; `-k` or `--max-iter`, after the name, unless given

    def check(self, value: Any) -> Any:
        """Return `value` as the task takes it."""
        if value is None and self.required:
            raise InputError(f"{self.name} is missing. Give {self.expected()}.", self.name)
        if value is None and (self.default is None or self.takes_none):
            return None
        if isinstance(value, str) and value in self.choices:
            return value
        try:
            return self._converted(value)
        except (ValueError, OverflowError):
            problem = f"{self.name} is {shortened(value)}, but must be {self.expected()}."
            raise InputError(problem, self.name) from None

    def expected(self) -> str:
        """The allowed values, in words."""
        ways = [repr(choice) for choice in self.choices]
        if self.kind in _IN_WORDS:
            ways.insert(0, _IN_WORDS[self.kind] + self._range_in_words())
        return " or ".join(filter(None, [", ".join(ways[:-1]), *ways[-1:]])) or "a value"

    def _range_in_words(self) -> str:
        if self.low is None:
            return "" if self.high is None else f" of at most {self.high:,}"
        if self.high is None:
            return f" of at least {self.low:,}"
        return f" from {self.low:,} to {self.high:,}"

    def _converted(self, value: Any) -> Any:
        match self.kind, value:
            case "integer" | "number", int() | float() | Real() if self._allows(value):
                convert: Any = int if self.kind == "integer" else float
                return convert(value)
            case "effort", Real() if self._allows(value) and float(value) >= 0:
                return float(value)
            case "effort", _ if type(value).__name__ == "bool":  # NumPy's too
                return bool(value)
            case ("flag", bool()) | ("text", str()) | ("any", _):
                return value
            case "texts", [*names] if all(isinstance(name, str) for name in names):
                return tuple(names)
            case "numbers", _ if hasattr(value, "__len__") and not isinstance(value, str):
                # The page and the command hold a list as texts.
                numbers = [float(each) if isinstance(each, str) else each for each in value]
                return tuple(map(replace(self, kind="number")._converted, numbers))
            case "file", str() | Path():
                return Path(value)
            case "array", _:
                return _as_array(value)
        raise ValueError

    def _allows(self, number: Any) -> bool:
        return (
            not isinstance(number, bool)
            and math.isfinite(number)
            and (self.kind != "integer" or number == int(number))
            and (self.low is None or number >= self.low)
            and (self.high is None or number <= self.high)
        )


def _as_array(value: Any) -> Any:
    import numpy as np  # here, so that `centroidal --help` does not wait for it

    array = np.asarray(value)
    if array.ndim == 0 or array.dtype.kind not in "biuf":
        raise ValueError
    return array


def check_options(options: Sequence[Option], values: Mapping[str, Any]) -> dict[str, Any]:
    """Every option's checked value or default. An unknown name is refused, never ignored."""
    names = [option.name for option in options]
    for name in values:
        if name not in names:
            close = get_close_matches(name, names, n=1)
            remedy = f"Did you mean {close[0]}?" if close else f"Use {', '.join(names) or 'none'}."
            raise InputError(f"There is no option {shortened(name)}. {remedy}")
    return {
        option.name: option.check(values.get(option.name))
        if option.name in values or option.required
        else option.default
        for option in options
    }


def declared(kind: Kind, default: Any = None, help: str = "", **details: Any) -> Any:
    """A dataclass field that is also an option of the same name, and has the same default."""
    return field(default=default, metadata={"option": Option("", kind, default, help, **details)})


def widened(record: type, name: str, choices: Sequence[str]) -> Any:
    """The field that `record` has `declared`, with further `choices`."""
    option = next(each for each in options_of(record) if each.name == name)
    option = replace(option, choices=tuple(dict.fromkeys((*option.choices, *choices))))
    return field(default=option.default, metadata={"option": option})


@functools.cache
def options_of(record: Any) -> tuple[Option, ...]:
    """The options that a dataclass has `declared`."""
    return tuple(replace(each.metadata["option"], name=each.name) for each in fields(record))


def among(record: Callable[..., Record], values: Mapping[str, Any]) -> Record:
    """The `record` of those `values` that it declares, which have been checked."""
    return record(
        **{each.name: values[each.name] for each in options_of(record) if each.name in values}
    )


def checked(record: Callable[..., Record], values: Mapping[str, Any]) -> Record:
    """The `record` of a user's `values`."""
    return record(**check_options(options_of(record), values))


def without_nulls(values: Mapping[str, Any]) -> dict[str, Any]:
    """In JSON, null stands for an option that is left at its default."""
    return {name: value for name, value in values.items() if value is not None}
