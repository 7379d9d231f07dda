"""An option is declared once. Requests, command-line flags and the page's controls follow it."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from numbers import Real
from pathlib import Path
from reprlib import repr as shortened
from typing import Any, Literal

from centroidal.support.errors import InputError

Kind = Literal["integer", "number", "flag", "choice", "text", "texts", "file", "array", "any"]

_IN_WORDS: dict[Kind, str] = {
    "integer": "a whole number",
    "number": "a number",
    "flag": "true or false",
    "text": "text",
    "texts": "a list of names",
    "file": "a file",
    "array": "an array of numbers",
}


@dataclass(frozen=True)
class Option:
    """One input of a task. A value of None means the default.

    A `file` reaches the task as a `Path`, `texts` as a tuple, an `array` as a NumPy array (flat
    when it was a typed array) and `any` unchecked.
    """

    name: str
    kind: Kind
    default: Any = None
    help: str = ""
    low: float | None = None
    high: float | None = None
    choices: tuple[str, ...] = ()  # beside another kind: words that it also takes, such as "auto"
    required: bool = False
    label: str = ""  # of the page's control; the name in words unless given
    step: float | None = None  # of the page's control
    flag: str = ""  # on the command line; `-k` or `--max-iter`, after the name, unless given

    def check(self, value: Any, place: str | None = None) -> Any:
        """Return `value` as the task takes it. `place` is how the user wrote the name."""
        place = place or self.name
        if value is None:
            if self.required:
                raise InputError(f"{place} is missing. Give {self.expected()}.")
            return self.default
        if isinstance(value, str) and value in self.choices:
            return value
        try:
            return self._converted(value)
        except (ValueError, OverflowError):
            problem = f"{place} is {shortened(value)}, but must be {self.expected()}."
            raise InputError(problem) from None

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
            case "integer" | "number", Real() if self._allows(value):
                convert: Any = int if self.kind == "integer" else float
                return convert(value)
            case ("flag", bool()) | ("text", str()) | ("any", _):
                return value
            case "texts", [*names] if all(isinstance(name, str) for name in names):
                return tuple(names)
            case "file", str() | Path():
                return Path(value)
            case "array", _:
                return _as_array(value)
        raise ValueError

    def _allows(self, number: Any) -> bool:
        return (
            not isinstance(number, bool)
            and math.isfinite(number)
            and (self.kind == "number" or number == int(number))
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
    return {option.name: option.check(values.get(option.name)) for option in options}
