"""The frame of an HTML report: one file that runs no script and requests nothing."""

import re
from collections.abc import Iterable
from html import escape
from importlib.resources import files

# As in web/charts/colors.js.
_LIGHT = ("#0072b2", "#e69f00", "#009e73", "#882255", "#56b4e9", "#d55e00", "#332288", "#cc79a7")
_DARK = ("#56b4e9", "#e69f00", "#009e73", "#cc79a7", "#f0e442", "#d55e00", "#8a6fe8", "#eeeeee")
_POLICY = "default-src 'none'; style-src 'unsafe-inline'"


def page(title: str, parts: Iterable[str], extra_style: str = "") -> str:
    """`parts` are markup, in which all of the user's text has gone through `tag` or `svg_text`."""
    style = _style() + extra_style
    lines = [
        '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
        tag("title", title),
        f"<style>\n{style}</style>\n<main>",
        *parts,
        "</main>\n</html>\n",
    ]
    return "\n".join(lines)


def fragment(parts: Iterable[str]) -> str:
    """For a notebook, whose own styles the report's must not touch."""
    style = re.sub(r"^(:root|body) ", "& ", _style(), flags=re.MULTILINE)
    frame = "& { margin: 0; padding: 1rem; color-scheme: light; font-size: 15px }"
    scoped = f"<style>div.centroidal {{{style}{frame}}}</style>"
    return f'<div class="centroidal">{scoped}{"".join(parts)}</div>'


def _style() -> str:
    return files(__package__).joinpath("report.css").read_text(encoding="utf-8")


def tag(name: str, text: object, kind: str = "", style: str = "") -> str:
    attributes = (f' class="{kind}"' if kind else "") + (f' style="{style}"' if style else "")
    return f"<{name}{attributes}>{escape(str(text))}</{name}>"


def table(headings: Iterable[object], rows: Iterable[Iterable[str]]) -> str:
    """Headings are text, and the cells of `rows` are markup."""
    head = "".join(tag("th", heading) for heading in headings)
    body = "\n".join(f"<tr>{''.join(row)}</tr>" for row in rows)
    return (
        f'<div class="scroll" tabindex="0"><table><thead><tr>{head}</tr></thead>'
        f"<tbody>\n{body}</tbody></table></div>"
    )


def cluster_color(number: int) -> str:
    if number < len(_LIGHT):
        return f"light-dark({_LIGHT[number]},{_DARK[number]})"
    hue = ((number - len(_LIGHT)) * 137.508 + 120) % 360
    light, dark = (f"lch({base + 14 * (number % 3)} 52 {hue:.0f})" for base in (42, 56))
    return f"light-dark({light},{dark})"
