"""Real databases that run a model's SQL. Servers listen on loopback, and end with the tests."""

import getpass
import os
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import duckdb
import pytest
from sqlglot import exp

from segmenting import labels_in_sqlite

RUNNING = ("sqlite", "duckdb", "postgres", "mysql")


def _script(dialect, expression, columns):
    """A column of floats is stored as numbers, and any other as text."""

    def cell(value):
        return exp.convert(value).sql(dialect)

    def kind(cells):
        is_number = all(isinstance(each, float | None) for each in cells)
        return "DOUBLE PRECISION" if is_number else "VARCHAR(200)"

    names = [f"{exp.to_identifier(n, True).sql(dialect)} {kind(c)}" for n, c in columns.items()]
    rows = enumerate(zip(*columns.values(), strict=True))
    values = ", ".join(f"({place}, {', '.join(map(cell, row))})" for place, row in rows)
    return (
        f"CREATE TEMPORARY TABLE my_table (place INT, {', '.join(names)});\n"
        f"INSERT INTO my_table VALUES {values};\n"
        f"SELECT COALESCE({expression}, -1) FROM my_table ORDER BY place;"
    )


def _program(name):
    places = [os.environ["PATH"], "/usr/sbin", *map(str, Path("/usr/lib/postgresql").glob("*/bin"))]
    return shutil.which(name, path=os.pathsep.join(places)) or pytest.skip(f"{name} is missing")


@contextmanager
def _server(dialect, folder):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    # PostgreSQL refuses to run as root.
    user = "nobody" if dialect == "postgres" and getpass.getuser() == "root" else None
    if dialect == "postgres":
        setup = [
            _program("initdb"),
            "-A",
            "trust",
            "-U",
            "tester",
            "-E",
            "UTF8",
            "-N",
            "--no-locale",
            folder,
        ]
        serve = [_program("postgres"), "-D", folder, "-p", port, "-h", "127.0.0.1", "-k", folder]
        client = [
            _program("psql"),
            "-XqAt",
            "-vON_ERROR_STOP=1",
            f"postgresql://tester@127.0.0.1:{port}/postgres",
        ]
    else:
        own = ["--no-defaults", f"--datadir={folder}", f"--user={getpass.getuser()}"]
        setup = [_program("mariadb-install-db"), *own]
        serve = [_program("mariadbd"), *own, f"--port={port}", f"--socket={folder}/socket"]
        serve += [
            "--bind-address=127.0.0.1",
            "--skip-grant-tables",
            "--character-set-server=utf8mb4",
        ]
        client = [_program("mariadb"), "--no-defaults", "-NB", "-h127.0.0.1", f"-P{port}"]
        client += [
            "--default-character-set=utf8mb4",
            "--init-command=CREATE OR REPLACE DATABASE own",
        ]
    if user:
        shutil.chown(folder, user)
    quiet = {
        "user": user,
        "cwd": folder,
        "stdout": subprocess.DEVNULL,
        "stderr": subprocess.DEVNULL,
    }
    subprocess.run(setup, check=True, **quiet)

    def ask(script):
        return subprocess.run(client, input=script, capture_output=True, encoding="utf-8")

    with subprocess.Popen([*map(str, serve)], **quiet) as server:
        try:
            while ask("SELECT 1;").returncode:
                assert server.poll() is None
                time.sleep(0.1)
            yield ask
        finally:
            server.terminate()


@contextmanager
def database(dialect):
    """Gives `labels(expression, columns)`, with -1 for NULL."""
    if dialect == "sqlite":
        yield labels_in_sqlite
        return
    if dialect == "duckdb":
        yield lambda *given: [
            label for (label,) in duckdb.connect().execute(_script(dialect, *given)).fetchall()
        ]
        return
    with tempfile.TemporaryDirectory() as folder, _server(dialect, folder) as ask:

        def labels(*given):
            done = ask("USE own;\n" * (dialect == "mysql") + _script(dialect, *given))
            assert not done.returncode, done.stderr[-500:]
            return [*map(int, done.stdout.split())]

        yield labels
