"""Animated GIF, WebP and PNG files as sprites."""

import struct
import zlib

import numpy as np
import pytest
from PIL import GifImagePlugin, Image
from support import BLUE, GREEN, RED, WHITE, errors, film, near, pixel, probe, script

HEAD = 'fps = 100; sprite s("a", pivot: (0, 0));'
KINDS = ["GIF", "WEBP", "PNG"]


def write(folder, kind, lengths):
    first, *rest = (Image.new("RGBA", (4, 4), color) for color in (RED, GREEN, BLUE))
    first.save(folder / "a", kind, append_images=rest, save_all=True, duration=lengths, lossless=True)


def rows(folder, count, width):
    """The top row of each cel, over white."""
    made = film("flipbook(s, rate: 100);", HEAD, (width, 1), folder)
    assert len(made) == count
    return np.array([made.frame(number + 1)[0] for number in range(count)])


@pytest.mark.parametrize("kind", KINDS)
def test_flipbook_plays_each_frame_for_its_own_time(tmp_path, kind):
    write(tmp_path, kind, [20, 50, 30])
    made = film("flipbook(s);", HEAD, (4, 4), tmp_path)
    shown = [pixel(made.frame(number + 1), 1, 1) for number in range(len(made))]
    assert shown == [RED] * 2 + [GREEN] * 5 + [BLUE] * 3
    assert probe(film("flipbook(s, over: 1s);", HEAD, folder=tmp_path), "s.cel", 0.19, 0.2, 0.7) == [0, 1, 2]


@pytest.mark.parametrize(("kind", "length"), [("GIF", 0), ("GIF", 10), ("WEBP", 0), ("PNG", 0)])
def test_a_frame_without_a_length_lasts_a_tenth_of_a_second(tmp_path, kind, length):
    write(tmp_path, kind, [length] * 3)
    assert len(film("flipbook(s);", HEAD, folder=tmp_path)) == 30


@pytest.mark.parametrize("kind", KINDS)
def test_a_scenery_is_the_first_frame(tmp_path, kind):
    write(tmp_path, kind, [20, 50, 30])
    assert pixel(film("nop(1s);", 'scenery = "a";', (4, 4), tmp_path).at(0.5), 1, 1) == RED


@pytest.mark.parametrize("kind", KINDS)
def test_an_animation_that_is_cut_short_says_so(tmp_path, kind):
    write(tmp_path, kind, [20, 50, 30])
    (tmp_path / "a").write_bytes((tmp_path / "a").read_bytes()[:-18])
    assert "cut short" in errors(script("flipbook(s);", HEAD), tmp_path)[0].message


def test_an_animated_avif_has_its_timing(tmp_path):
    write(tmp_path, "AVIF", [20, 50, 30])
    assert probe(film("flipbook(s);", HEAD, folder=tmp_path), "s.cel", 0.01, 0.02, 0.07) == [0, 1, 2]


def test_gif_patches_are_kept_cleared_or_undone(tmp_path):
    def patch(indices, left, **options):
        image = Image.frombytes("P", (len(indices), 1), bytes(indices))
        return b"".join(GifImagePlugin.getdata(image, (left, 0), duration=50, **options))

    screen = (
        b"GIF89a"
        + struct.pack("<HHBBB", 3, 1, 0x81, 3, 0)
        + bytes([*RED[:3], *GREEN[:3], *BLUE[:3], 0, 0, 0])
    )
    patches = [
        patch([0, 0, 0], 0, disposal=1),
        patch([1, 3], 0, disposal=3, transparency=3),
        patch([2], 2, disposal=2),
        patch([1], 1),
    ]
    (tmp_path / "a").write_bytes(screen + b"".join(patches) + b";")
    assert rows(tmp_path, 4, 3) == near([[RED] * 3, [GREEN, RED, RED], [RED, RED, BLUE], [RED, GREEN, WHITE]])


def test_apng_patches_blend_or_replace_and_the_poster_is_no_frame(tmp_path):
    def control(number, width, left, blend):
        return b"fcTL" + struct.pack(">5I2H2B", number, width, 1, left, 0, 1, 24, 0, blend)

    def packed(*colors):
        return zlib.compress(b"\0" + bytes(np.ravel(colors).tolist()))

    half_blue = (0, 0, 255, 128)
    chunks = [
        b"IHDR" + struct.pack(">IIBBBBB", 2, 1, 8, 6, 0, 0, 0),
        b"acTL" + struct.pack(">II", 3, 0),
        b"IDAT" + packed(GREEN, GREEN),
        *(control(0, 2, 0, 0), b"fdAT\0\0\0\1" + packed(RED, RED)),
        *(control(2, 1, 0, 1), b"fdAT\0\0\0\3" + packed(half_blue)),
        *(control(4, 1, 1, 0), b"fdAT\0\0\0\5" + packed(half_blue)),
        b"IEND",
    ]
    framed = (struct.pack(">I", len(c) - 4) + c + struct.pack(">I", zlib.crc32(c)) for c in chunks)
    (tmp_path / "a").write_bytes(b"\x89PNG\r\n\x1a\n" + b"".join(framed))
    purple, pale = (127, 0, 128, 255), (127, 127, 255, 255)
    assert rows(tmp_path, 3, 2) == near([[RED, RED], [purple, RED], [purple, pale]], 1)
    assert len(film("flipbook(s);", HEAD.replace("100", "240"), folder=tmp_path)) == 30
