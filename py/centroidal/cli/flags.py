"""Command-line flags, made from a task's table of options."""

import csv
import re
import shlex
from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from centroidal.support.errors import InputError
from centroidal.support.options import Option

_PLACEHOLDERS = {
    "integer": "N",
    "number": "X",
    "texts": "A,B",
    "numbers": "X,Y",
    "file": "FILE",
    "effort": "X",
}
_EFFORT = r"auto|true|false|[-+]?[\d.]+(e[-+]?\d+)?"


def add_flags(parser: ArgumentParser, options: Sequence[Option], title: str = "") -> None:
    """Add a flag for each option but arrays and structured values, and note it in `flags`."""
    group = parser.add_argument_group(title) if title else parser
    for option in _flagged(options):
        flag, details = _flag(option), dict[str, Any](dest=option.name, help=_help(option))
        if option.kind == "flag":
            details["action"] = "store_true" if option.default is False else BooleanOptionalAction
        else:
            ways = [] if option.kind == "choice" else [_placeholder(option)]
            details |= {"metavar": "|".join([*ways, *option.choices]), "required": option.required}
        if option.kind == "effort":
            group.add_argument(
                f"--no-{flag[2:]}", dest=option.name, action="store_const", const=False
            )
            parser.set_defaults(efforts=[flag, *(parser.get_default("efforts") or ())])
        group.add_argument(flag, default=None, **details)
        parser.set_defaults(flags={option.name: flag, **(parser.get_default("flags") or {})})


def with_bare_efforts(argv: Sequence[str], parser: ArgumentParser) -> list[str]:
    """In `--refine data.csv`, the file is not the flag's value, though argparse would take it."""
    efforts, following = parser.get_default("efforts") or (), [*argv[1:], ""]
    return [
        f"{word}=true"
        if word in efforts and not re.fullmatch(_EFFORT, after, re.IGNORECASE)
        else word
        for word, after in zip(argv, following, strict=True)
    ]


def with_flags(message: InputError | str, flags: Mapping[str, str]) -> str:
    """The message, with the flag of each option that it is about."""
    text, names = str(message), [name for name in getattr(message, "options", ()) if name in flags]
    if names and text.startswith(f"{names[0]} "):
        text = flags[names[0]] + text.removeprefix(names.pop(0))
    if values := getattr(message, "values", None):
        hint = " ".join(f"{flags[name]} {_typed(values[name])}" for name in names)
    else:
        hint = ", ".join(flags[name] for name in names)
    return f"{text.removesuffix('.')} ({hint})." if hint else text


def _typed(value: str) -> str:
    """Quoted for a shell: in the double quotes that Windows takes too, wherever they are safe."""
    if re.fullmatch(r"\w+", value) or not re.fullmatch(r"[\w =.,()/-]+", value):
        return shlex.quote(value)
    return f'"{value}"'


def flag_values(arguments: Namespace, options: Sequence[Option]) -> dict[str, Any]:
    """The checked value of each option that the user gave, ready for `Task.run`."""
    return {
        option.name: option.check(_parsed(option, text))
        for option in _flagged(options)
        if (text := getattr(arguments, option.name, None)) is not None
    }


def _flagged(options: Sequence[Option]) -> list[Option]:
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
    if option.kind in (
        "texts",
        "numbers",
    ):  # as one CSV row, so that a quoted name may hold a comma
        return [name.strip() for row in csv.reader([text], skipinitialspace=True) for name in row]
    if option.kind == "effort" and text.lower() in ("true", "false"):
        return text.lower() == "true"
    if option.kind in ("integer", "number", "effort"):
        for number in (int, float):
            with suppress(ValueError):
                return number(text)
    return {choice.lower(): choice for choice in option.choices}.get(text.lower(), text)
