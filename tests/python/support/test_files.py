import os

import pytest

from centroidal.support.cache import cache_folder
from centroidal.support.errors import InputError
from centroidal.support.files import atomic_output


def test_output_never_replaces_an_input(tmp_path):
    (source := tmp_path / "in.csv").write_text("kept")
    (link := tmp_path / "link.csv").symlink_to(source)
    for path in (source, link):
        with pytest.raises(InputError, match="would replace"), atomic_output(path, [source]):
            pass
    assert source.read_text() == "kept"


@pytest.mark.parametrize(
    ("failure", "seen"),
    [(KeyboardInterrupt(), KeyboardInterrupt), (OSError(28, "No space left"), InputError)],
)
def test_a_failed_write_leaves_the_old_file(tmp_path, failure, seen):
    (path := tmp_path / "out.csv").write_text("old")
    with pytest.raises(seen), atomic_output(path) as stream:
        stream.write(b"half")
        raise failure
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]
    with atomic_output(path) as stream:
        stream.write(b"new")
    assert [each.read_text() for each in tmp_path.iterdir()] == ["new"]


def test_without_a_home_working_files_go_to_a_private_folder(monkeypatch, tmp_path):
    for name in "CENTROIDAL_CACHE", "XDG_CACHE_HOME", "LOCALAPPDATA":
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HOME", str(tmp_path / "absent"))
    assert os.access(cache_folder(), os.W_OK)
    assert tmp_path not in cache_folder().parents
