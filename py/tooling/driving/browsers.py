"""Finds the browsers that the tests and benchmarks drive."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from playwright.sync_api import sync_playwright

_NO_CHROMIUM = "No Chromium could be installed. Put one on the PATH, or in CENTROIDAL_CHROMIUM."


def find_chromium() -> str | None:
    """`CENTROIDAL_CHROMIUM` or one on the PATH. None stands for Playwright's own."""
    names = ("chromium", "chromium-browser", "google-chrome")
    return os.environ.get("CENTROIDAL_CHROMIUM") or _first_on_path(*names)


def find_firefox() -> str | None:
    return os.environ.get("CENTROIDAL_FIREFOX") or _first_on_path("firefox", "firefox-esr")


def find_webkit() -> str | None:
    """WebKitGTK's own small browser, which has Safari's engine."""
    found = [
        *Path("/usr").glob("lib/*/webkit2gtk-4.1/MiniBrowser"),
        *Path("/usr").glob("libexec/webkit2gtk-*/MiniBrowser"),
    ]
    return os.environ.get("CENTROIDAL_WEBKIT") or next(map(str, found), None)


def ensure_chromium() -> None:
    """Without a Chromium, install Playwright's or, if that cannot be downloaded, Debian's."""
    if find_chromium():
        return
    with sync_playwright() as playwright:
        if Path(playwright.chromium.executable_path).exists():
            return
    print("Installing Chromium for the browser tests", flush=True)
    if _succeeds(sys.executable, "-m", "playwright", "install", "chromium"):
        return
    if shutil.which("apt-get"):
        apt = ["apt-get"] if os.geteuid() == 0 else ["sudo", "apt-get"]
        _succeeds(*apt, "update", "-qq")
        _succeeds(*apt, "install", "-qq", "-y", "--no-install-recommends", "chromium")
    if not find_chromium():
        raise SystemExit(_NO_CHROMIUM)


def _first_on_path(*names: str) -> str | None:
    return next(filter(None, map(shutil.which, names)), None)


def _succeeds(*command: str) -> bool:
    return bool(shutil.which(command[0])) and subprocess.call(command) == 0
