import subprocess
import sys
from pathlib import Path

import pytest

from gaffe._base.diagnostics import Fault
from gaffe._output.target import Loop, Movie, Sequence, Still, check_transparent, parse_target


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("a.mp4", Movie),
        ("a%04d.MP4", Movie),
        ("a.WebM", Movie),
        ("a.mov", Movie),
        ("a.Gif", Loop),
        ("a.webp", Loop),
        ("a.apng", Loop),
        ("a.JPEG", Still),
        ("take%04d/a.png", Still),
        ("100%.png", Still),
        ("%d-%d.ppm", Still),
        ("%4d.jpg", Still),
    ],
)
def test_the_ending_picks_the_format(name, kind):
    assert parse_target(name) == kind(Path(name))


def test_a_number_in_a_pictures_name_makes_a_sequence():
    sequence = parse_target("out%d/50%_%04d{a}.PNG")
    assert sequence == Sequence(Path("out%d"), "50%_", 4, "{a}.PNG")
    assert sequence.path(7) == Path("out%d/50%_0007{a}.PNG")
    assert sequence.path(12345).name == "50%_12345{a}.PNG"
    assert parse_target("%d.ppm").path(7) == Path("7.ppm")


@pytest.mark.parametrize("name", ["a.avi", "a", "", "f%04d.tif", "a\0.mp4"])
def test_any_other_name_is_told_what_works(name):
    with pytest.raises(Fault) as caught:
        parse_target(name)
    assert ".mp4`" in caught.value.hints[0]


@pytest.mark.parametrize("name", ["a.mp4", "a.jpg", "f%d.ppm"])
def test_formats_without_alpha_refuse_transparency(name):
    with pytest.raises(Fault, match="cannot be transparent") as caught:
        check_transparent(parse_target(name))
    assert all(f"`{ending}`" in caught.value.hints[0] for ending in (".png", ".webm", ".mov", ".webp"))


@pytest.mark.parametrize("name", ["a.webm", "a.mov", "a.webp", "a.apng", "a.gif", "a.PNG", "f%d.png"])
def test_formats_with_alpha_allow_it(name):
    check_transparent(parse_target(name))


def test_describing_a_render_loads_no_codec_or_kernel():
    code = "import sys, gaffe._output.target, gaffe._render.job; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert not {"av", "PIL", "numba"} & set(loaded.stdout.split())
