"""Firefox and WebKit need no driver: a page goes through each view, and posts what it found."""

import json
import os
import queue
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

import centroidal
import image_files
from centroidal.cli import main
from depot_references import SAMPLE
from parity import blobs
from pictures import artwork
from segmenting import customers, write_csv
from tooling.driving.browsers import find_firefox, find_webkit
from tooling.driving.driver import PATIENCE_MS, UnderSubPath, served

POINTS = blobs(5000, 7, 9, spread=5, offset=1e6, dtype="float32")
# A new profile would otherwise call on Mozilla's services.
QUIET = {
    "network.proxy.type": 0,
    "network.dns.disabled": True,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "app.normandy.enabled": False,
}


def firefox(folder):
    if not find_firefox():
        pytest.skip("Firefox is not installed")
    preferences = (f'user_pref("{name}", {json.dumps(value)});' for name, value in QUIET.items())
    (folder / "user.js").write_text("\n".join(preferences))
    return [find_firefox(), "--headless", "--no-remote", "--profile", folder]


def webkit(_folder):
    if not (find_webkit() and shutil.which("xvfb-run")):
        pytest.skip("WebKitGTK or Xvfb is not installed")
    return ["xvfb-run", "--auto-servernum", find_webkit()]


def report_of(command, folder):
    reports = queue.Queue()

    class WithJourney(UnderSubPath):
        def translate_path(self, path):
            _, is_ours, name = path.partition("/journey/")
            return str(folder / name) if is_ours else super().translate_path(path)

        def do_POST(self):
            reports.put(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(204)
            self.end_headers()

    shutil.copy(Path(__file__).with_name("journey.js"), folder)
    (folder / "index.html").write_text(
        '<!doctype html><meta charset="utf-8"><iframe src="../" width="1200" height="800"></iframe>'
        '<centroidal-demo preset="outliers"></centroidal-demo>'
        '<script type="module" src="journey.js"></script>'
    )
    homes = {f"XDG_{kind}_HOME": str(folder / kind) for kind in ("DATA", "CACHE", "CONFIG")}
    with served(handler=WithJourney) as address:
        line = [*command, f"{address}journey/index.html"]
        with subprocess.Popen(line, env=os.environ | homes, start_new_session=True) as browser:
            try:
                return reports.get(timeout=2 * PATIENCE_MS / 1000)
            finally:
                os.killpg(browser.pid, signal.SIGTERM)


@pytest.mark.parametrize("browser", [firefox, webkit])
def test_each_view_gives_the_command_s_files(site, tmp_path, browser):
    command = browser(tmp_path)
    (tmp_path / "points.json").write_text(json.dumps(POINTS.ravel().tolist()))
    write_csv(tmp_path / "table.csv", customers(200)[0])
    (tmp_path / "depots.csv").write_bytes(SAMPLE)
    (tmp_path / "image.png").write_bytes(image_files.saved(artwork()[..., :3]))
    found = report_of(command, tmp_path)
    assert (found.get("failure"), found["errors"]) == (None, [])

    expected = centroidal.fit(POINTS, n_clusters=9)
    assert (found["labels"], found["inertia"]) == (expected.labels.tolist(), expected.inertia)
    assert found["colours"] == {"learn": 7, "undone": 5, "element": 3}
    for name, line in (
        ("table.csv", ["cluster", "-k", "3"]),
        ("depots.csv", ["depots", "-k", "3"]),
        ("image.png", ["palette", "-k", "8"]),
    ):
        out = tmp_path / ("out.css" if name == "image.png" else "out.csv")
        assert main([*line, str(tmp_path / name), "--out", str(out)]) == 0
        assert found[name] == out.read_bytes().decode("utf-8-sig"), name
    assert found["kept"] == found["table.csv"]
