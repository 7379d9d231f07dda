"""The manual's `python` and `sh` examples run, each page's in order, in an empty folder."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tooling.paths import ROOT

FENCED = re.compile(r"^( *)```(python|sh)\n(.*?)^\1```", re.DOTALL | re.MULTILINE)
# These set the project up, which has been done by the time that this runs.
SETTING_UP = re.compile(r"^\s*(python3? build\.py|(python3? -m )?pip |git clone|cd )", re.MULTILINE)
# One interpreter runs a whole page, so that a block can use the names of those before it.
RUNNER = """
import json, subprocess, sys, textwrap
names = {"__name__": "__main__"}
for place, language, code in json.loads(sys.argv[1]):
    print(place, flush=True)
    if language == "python":
        exec(compile(textwrap.dedent(code), place, "exec"), names)
    else:
        subprocess.run(["sh", "-e", "-c", textwrap.dedent(code)], check=True)
"""


def examples(path):
    text = path.read_text(encoding="utf-8")
    return [
        (f"{path.name}:{text.count(chr(10), 0, found.start()) + 1}", found[2], found[3])
        for found in FENCED.finditer(text)
        if found[2] == "python" or not SETTING_UP.search(found[3])
    ]


PAGES = [path for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))] if examples(path)]


@pytest.mark.parametrize("page", PAGES, ids=lambda path: path.name)
def test_examples_run(page, tmp_path):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    command = [sys.executable, "-c", RUNNER, json.dumps(examples(page))]
    subprocess.run(command, cwd=tmp_path, env=os.environ | {"PATH": path}, check=True)


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda path: path.name
)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
