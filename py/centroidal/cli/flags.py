"""Command-line flags, made from a task's table of options."""

import csv
from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from collections.abc import Collection, Sequence
from contextlib import suppress
from typing import Any

from centroidal.support.options import Option

_PLACEHOLDERS = {"integer": "N", "number": "X", "texts": "A,B", "file": "FILE"}


def add_flags(
    parser: ArgumentParser, options: Sequence[Option], skip: Collection[str] = ()
) -> None:
    """Add a flag for each option. Arrays and structured values have no flag."""
    for option in _with_flags(options):
        if option.name in skip:
            continue
        details: dict[str, Any] = {"dest": option.name, "help": _help(option)}
        if option.kind == "flag":
            details["action"] = "store_true" if option.default is False else BooleanOptionalAction
        else:
            ways = [] if option.kind == "choice" else [_placeholder(option)]
            details["metavar"] = "|".join([*ways, *option.choices])
            details["required"] = option.required
        parser.add_argument(_flag(option), default=None, **details)


def flag_values(arguments: Namespace, options: Sequence[Option]) -> dict[str, Any]:
    """The checked value of each option that the user gave, ready for `Task.run`."""
    return {
        option.name: option.check(_parsed(option, text), place=_flag(option))
        for option in _with_flags(options)
        if (text := getattr(arguments, option.name, None)) is not None
    }


def _with_flags(options: Sequence[Option]) -> list[Option]:
    return [option for option in options if option.kind not in ("array", "any")]


def _flag(option: Option) -> str:
    dashes = "-" if len(option.name) == 1 else "--"
    return option.flag or dashes + option.name.replace("_", "-")


def _placeholder(option: Option) -> str:
    return _PLACEHOLDERS.get(option.kind, option.name.upper())


def _help(option: Option) -> str:
    is_shown = option.kind != "flag" and option.default not in (None, "", ())
    return (option.help + (f" Default: {option.default}." if is_shown else "")).replace("%", "%%")


def _parsed(option: Option, text: Any) -> Any:
    """The value that `text` spells. What spells none is left for `Option.check` to refuse."""
    if not isinstance(text, str):
        return text
    if option.kind == "texts":  # as one CSV row, so that a quoted name may hold a comma
        return [name.strip() for row in csv.reader([text], skipinitialspace=True) for name in row]
    if option.kind in ("integer", "number"):
        for number in (int, float):
            with suppress(ValueError):
                return number(text)
    return {choice.lower(): choice for choice in option.choices}.get(text.lower(), text)
