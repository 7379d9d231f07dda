"""The manual as pages of the site."""

import re
from html import escape
from itertools import pairwise
from pathlib import Path

from markdown_it import MarkdownIt

from tooling.bundles import bundle
from tooling.pages import page, version_stamp
from tooling.paths import ROOT, WEB


def _hosted(path: Path) -> str:
    """All lie in one folder."""
    names = {"README.md": "index.html", "LICENSE": "licence.txt"}
    return names.get(path.name, path.name.lower().replace(".md", ".html"))


def _rendered(source: Path, head: str) -> bytes:
    markdown = MarkdownIt("commonmark", {"html": False}).enable("table")
    tokens = markdown.parse(source.read_text(encoding="utf-8"))
    for token, following in pairwise(tokens):
        if token.type == "heading_open":
            token.attrSet("id", re.sub(r"[^\w-]", "", following.content.lower().replace(" ", "-")))
        for child in token.children or ():
            for name in child.attrs.keys() & {"href", "src"}:
                if found := re.fullmatch(r"([^:#]+)(#.*)?", str(child.attrs[name])):
                    child.attrSet(name, _hosted(Path(found[1])) + (found[2] or ""))
    text = markdown.renderer.render(tokens, markdown.options, {})
    # What scrolls must take the focus, or a keyboard cannot scroll it.
    text = re.sub(r"<(pre|table)>", r'<\1 tabindex="0">', text)
    return page(
        "app/manual.html", f"<title>{escape(tokens[1].content)} · Manual</title>{head}", text
    )


def manual_files(version: str) -> dict[str, bytes]:
    head = f'{version_stamp(version)}<link rel="stylesheet" href="manual.css">'
    files = {"manual.css": bundle(WEB / "app/manual.css")[".css"].encode()}
    roots = [ROOT / name for name in ("README.md", "CHANGELOG.md", "LICENSE")]
    for source in *roots, *sorted(ROOT.glob("docs/*.*")):
        is_page = source.suffix == ".md"
        files[_hosted(source)] = _rendered(source, head) if is_page else source.read_bytes()
    return {f"manual/{name}": content for name, content in files.items()}
