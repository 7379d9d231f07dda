"""Sets everything up, then builds, serves, tests or benchmarks Centroidal."""

import argparse
import sys
from pathlib import Path

if sys.version_info < (3, 11):  # noqa: UP036
    sys.exit("Centroidal needs Python 3.11 or newer, and this is Python " + sys.version.split()[0])

sys.path.insert(0, str(Path(__file__).resolve().parent / "py"))

from tooling import environment


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, epilog="With no command, build dist/.")
    commands = parser.add_subparsers(dest="command")
    serve = commands.add_parser("serve", help="build dist/ and serve it on loopback")
    serve.add_argument("--port", type=int, default=8000, help="a free one is taken if it is busy")
    test = commands.add_parser("test", help="run every check")
    test.add_argument("checks", nargs="*", metavar="CHECK", help="run only these, such as mypy")
    bench = commands.add_parser("bench", help="measure Centroidal beside its peers")
    bench.add_argument("areas", nargs="*", metavar="AREA", help="tests/benchmarks/bench_AREA.py")
    bench.add_argument("--full", action="store_true", help="include the heavy inputs")
    wheel = commands.add_parser("wheel", help="build the package's wheels in wheelhouse/")
    wheel.add_argument(
        "systems", nargs="*", metavar="SYSTEM", help="only these, such as macos-arm64"
    )
    return parser.parse_args()


def main() -> int:
    arguments = parse()
    if not environment.is_active():
        environment.prepare(with_peers=arguments.command == "bench")
        return environment.rerun([__file__, *sys.argv[1:]])

    # These need the packages that were just installed.
    from tooling import checks, server, site, wheels
    from tooling.compiler.libraries import build_here

    if arguments.command == "wheel":
        wheels.build_wheels(checks.chosen(arguments.systems, wheels.NATIVE, "system"))
        return 0
    build_here()
    site.build()
    if arguments.command == "serve":
        server.serve(arguments.port)
    elif arguments.command == "test":
        return checks.run_checks(arguments.checks)
    elif arguments.command == "bench":
        return checks.run_benchmarks(arguments.areas, arguments.full)
    return 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except KeyboardInterrupt:
        sys.exit(130)
