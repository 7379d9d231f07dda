"""Firefox needs no driver for this: a page does the work, and posts what it found."""

import json
import queue
import subprocess

import pytest

import centroidal
from parity import blobs
from tooling.driving.browsers import find_firefox
from tooling.driving.driver import PATIENCE_MS, UnderSubPath, served

POINTS = blobs(5000, 7, 9, spread=5, offset=1e6, dtype="float32")
PAGE = f"""<!doctype html><meta charset="utf-8"><iframe src="./" width="1200" height="800"></iframe>
<centroidal-demo preset="outliers"></centroidal-demo>
<script type="module">
const report = (found) => fetch("report", {{ method: "POST", body: JSON.stringify(found) }});
const until = async (find) => {{
    while (!find()) await new Promise((resolve) => setTimeout(resolve, 50));
    return find();
}};
try {{
    const {{ fit }} = await import("./centroidal.js");
    const points = Float32Array.from({POINTS.ravel().tolist()});
    const {{ labels, inertia }} = await fit(points, {{ n_features: 7, n_clusters: 9 }});
    const app = await until(() => frames[0].document.querySelector(
        "[data-engine]:not([data-engine=loading])"));
    const stages = [app, document.querySelector("centroidal-demo").shadowRoot].map(
        (root) => root?.querySelectorAll(".stage-center").length > 0);
    report({{ labels: [...labels], inertia, engine: app.dataset.engine, stages }});
}} catch (error) {{
    report({{ error: `${{error}} ${{error.detail}}` }});
}}
</script>"""
# A new profile would otherwise call on Mozilla's services.
QUIET = {
    "network.proxy.type": 0,
    "network.dns.disabled": True,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "app.normandy.enabled": False,
}


@pytest.mark.skipif(not find_firefox(), reason="Firefox is not installed")
def test_firefox_starts_the_app_and_gives_the_native_labels(site, tmp_path):
    reports = queue.Queue()

    class WithSmokeTest(UnderSubPath):
        def translate_path(self, path):
            is_ours = path.endswith("/smoke.html")
            return str(tmp_path / "smoke.html") if is_ours else super().translate_path(path)

        def do_POST(self):
            reports.put(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(204)
            self.end_headers()

    (tmp_path / "smoke.html").write_text(PAGE)
    preferences = (f'user_pref("{name}", {json.dumps(value)});' for name, value in QUIET.items())
    (tmp_path / "user.js").write_text("\n".join(preferences))
    with served(handler=WithSmokeTest) as address:
        flags = ["--headless", "--no-remote", "--profile", tmp_path]
        with subprocess.Popen([find_firefox(), *flags, f"{address}smoke.html"]) as firefox:
            try:
                found = reports.get(timeout=PATIENCE_MS / 1000)
            finally:
                firefox.terminate()

    expected = centroidal.fit(POINTS, n_clusters=9)
    assert found.get("error") is None
    assert (found["labels"], found["inertia"]) == (expected.labels.tolist(), expected.inertia)
    assert (found["engine"], found["stages"]) == ("ready", [True, True])
