"""Where things lie in a checkout."""

from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PACKAGE = ROOT / "py" / "centroidal"
WEB = ROOT / "web"
NODE_MODULES = ROOT / "node_modules"
BENCHMARKS = ROOT / "tests" / "benchmarks"
BUILD = ROOT / ".build"
GENERATED = BUILD / "generated"  # what JavaScript imports as "#generated/NAME"
DIST = ROOT / "dist"
