import json

import numpy as np
import pytest
from PIL import Image

from centroidal import reduce_colours
from centroidal.cli import main
from pictures import artwork, photograph


@pytest.fixture(autouse=True)
def photo(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Image.fromarray(pixels := photograph(stride=4)).save("photo.png")
    return pixels


@pytest.mark.parametrize(
    ("flags", "options"),
    [
        ([], {}),
        (["--dither", "--lock", "0072b2,#F00"], {"dither": True, "locked": ["0072b2", "f00"]}),
        (["--position-weight", "1", "--seed", "3"], {"position_weight": 1, "random_state": 3}),
    ],
)
def test_the_command_writes_what_python_returns(photo, flags, options, capsys, tmp_path):
    assert main(["palette", "photo.png", "-k", "6", "--out", "small.PNG", "--json", *flags]) == 0
    summary, expected = json.loads(capsys.readouterr().out), reduce_colours(photo, 6, **options)
    assert [colour["hex"] for colour in summary["palette"]] == expected.hex_codes
    assert (summary["k"], summary["bit_depth"], summary["error"]) == (6, 4, expected.error)
    assert summary["files"][0]["bytes"] == (tmp_path / "small.PNG").stat().st_size
    assert np.array_equal(Image.open("small.PNG").convert("RGBA"), expected.to_rgba())


def test_the_palette_is_written_in_each_format(tmp_path, capsys):
    pixels = np.array([[(0, 114, 178, 255)] * 3 + [(255, 0, 9, 128)]], np.uint8)
    Image.fromarray(pixels).save("two.png")
    assert main(["palette", "two.png", "--out", "p.css", "--out", "p.json", "--out", "p.gpl"]) == 0
    assert "unchanged" in capsys.readouterr().out
    css, gpl = (tmp_path / "p.css").read_text(), (tmp_path / "p.gpl").read_text()
    assert css == ":root {\n  --colour-1: #0072b2;\n  --colour-2: #ff000980;\n}\n"
    assert gpl.startswith("GIMP Palette\n")
    assert gpl.endswith("  0 114 178\t#0072b2\n255   0   9\t#ff000980\n")
    assert json.loads((tmp_path / "p.json").read_text()) == {
        "version": 1,
        "colours": [
            {"hex": "#0072b2", "rgba": [0, 114, 178, 255], "share": 0.75},
            {"hex": "#ff000980", "rgba": [255, 0, 9, 128], "share": 0.25},
        ],
    }


def test_reducing_a_result_again_changes_nothing(tmp_path):
    Image.fromarray(artwork(background=(0, 0, 0, 0))).save("logo.webp", lossless=True)
    assert main(["palette", "logo.webp", "--out", "once.png"]) == 0
    assert main(["palette", "once.png", "--out", "twice.png"]) == 0
    assert (tmp_path / "once.png").read_bytes() == (tmp_path / "twice.png").read_bytes()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["photo.png", "--out", "photo.png"], "would replace photo.png"),
        (["photo.png", "--out", "small.jpg"], ".jpg cannot be written"),
        (["photo.png", "--out", "small.png", "--out", "none/p.css"], "folder none does not exist"),
        (["photo.png", "--out", "small.png", "-k", "300"], "-k is 300"),
        (["photo.png", "--out", "small.png", "--lock", "blue"], "'blue' is not"),
        (["absent.png", "--out", "small.png"], "absent.png: No such file"),
    ],
)
def test_bad_input_gets_one_message_and_writes_nothing(arguments, message, capsys, tmp_path):
    before = (tmp_path / "photo.png").read_bytes()
    assert main(["palette", *arguments]) == 2
    printed = capsys.readouterr()
    assert message in printed.err and printed.err.count("\n") == 1 and not printed.out
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [before]
