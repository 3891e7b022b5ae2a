"""OpenRaster and Krita files."""

import re
from io import BytesIO
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import pytest
from PIL import Image
from support import BLUE, RED, box_of, errors, film, flat, near, pixel, probe, script, warnings

STACK = """<image w="40" h="30"><stack>
<layer name="Arm" src="red.png" x="30" y="-4"/>
<layer name="spare" src="blue.png" x="1" y="20" visibility="hidden"/>
<stack name="Kid" opacity="0.5">
  <layer name="shade" src="grey.png" x="10" y="10" composite-op="svg:multiply"/>
  <layer name="Arm" src="blue.png" x="10" y="10"/>
</stack></stack></image>"""


def write_ora(path, stack=STACK):
    margin = np.pad(flat(6, 6, RED), ((1, 1), (1, 1), (0, 0)))
    with ZipFile(path, "w", ZIP_DEFLATED) as archive:
        archive.writestr("stack.xml", stack)
        for name, pixels in {
            "red": margin,
            "blue": flat(8, 8, BLUE),
            "grey": flat(4, 8, (100, 100, 100)),
        }.items():
            Image.fromarray(pixels).save(stream := BytesIO(), "PNG")
            archive.writestr(f"{name}.png", stream.getvalue())


def shown(name, folder, size=(40, 30)):
    place = "" if "#" in name else ", pivot: (0, 0)"
    return film("nop(1s);", f'sprite s("{name}"{place});', size, folder)


def refusal(name, folder):
    (error,) = errors(script("nop(1s);", f'sprite s("{name}");'), folder)
    return " ".join([error.message, *error.hints])


def test_openraster_parts_are_cropped_and_in_place(tmp_path):
    write_ora(tmp_path / "a.ora")
    assert probe(shown("a.ora#/Arm", tmp_path), "s.bounds", 0) == near((31, -3, 6, 6))
    assert box_of(shown("a.ora#spare", tmp_path).frame(1), BLUE) == (1, 20, 9, 28)
    assert pixel(shown("a.ora#Kid/Arm", tmp_path).frame(1), 11, 11) == near((127.5, 127.5, 255, 255), 1)
    assert "`#/Arm` or `#Kid/Arm`" in refusal("a.ora#Arm", tmp_path)


@pytest.mark.parametrize("name", ["a.ora", "a.ora#Kid"])
def test_openraster_stacks_blend_their_layers(tmp_path, name):
    write_ora(tmp_path / "a.ora")
    picture = shown(name, tmp_path).frame(1)
    assert pixel(picture, 11, 11) == near((127.5, 127.5, (255 + 100) / 2, 255), 1)
    assert box_of(picture, BLUE) is None
    assert box_of(picture, RED) == (None if "#" in name else (31, 0, 37, 3))


@pytest.mark.parametrize(
    ("stack", "message"),
    [
        (STACK + " " * 11_000_000, "unpacks to more than the limit"),
        (STACK.replace('w="40" h="30"', 'w="90000" h="90000"'), "larger than the limit"),
        (STACK.replace('x="30"', 'x="nan"'), 'x="nan"'),
        (STACK.replace("red.png", "../gone.png"), "is missing"),
        (STACK[:-9], "its XML is wrong"),
        ('<!DOCTYPE image [<!ENTITY a SYSTEM "b">]>' + STACK, "entity"),
    ],
    ids=range(6),
)
def test_bad_openraster_is_refused(tmp_path, stack, message):
    write_ora(tmp_path / "a.ora", stack)
    assert message in refusal("a.ora", tmp_path)


def test_a_file_that_is_cut_short_is_refused(tmp_path):
    write_ora(path := tmp_path / "a.ora")
    data = path.read_bytes()
    for end in range(5, len(data) // 5, len(data) // 50):
        path.write_bytes(data[:end])
        assert "damaged" in refusal(f"{path.name}#Kid", path.parent)


# Krita 5.1 saved this from an OpenRaster file with a patch in each blend mode, and drew its merged picture.
KRITA = Path(__file__).parents[1] / "media" / "samples" / "kid.kra"


def edited(folder, change=lambda data: data):
    """A copy that has to be drawn from its layers."""
    with ZipFile(KRITA) as source, ZipFile(folder / "a.kra", "w") as archive:
        for member in set(source.namelist()) - {"mergedimage.png"}:
            archive.writestr(member, change(source.read(member)))
    return folder


def test_kritas_layers_blend_as_in_its_own_picture(tmp_path):
    theirs = shown("kid.kra", KRITA.parent, (80, 70)).frame(1)
    ours = shown("a.kra", edited(tmp_path), (80, 70)).frame(1)
    assert box_of(theirs, RED) == (60, 0, 68, 4)
    assert np.abs(ours.astype(int) - theirs).max() <= 2


def test_krita_parts_are_cropped_and_in_place():
    assert probe(shown("kid.kra#/Arm", KRITA.parent), "s.bounds", 0) == near((60, -4, 8, 8))
    assert box_of(shown("kid.kra#spare", KRITA.parent).frame(1), BLUE) == (1, 20, 9, 28)


def test_a_layer_that_inherits_alpha_is_cut_to_what_is_under_it(tmp_path):
    spare = b'<layer name="spare" nodetype="paintlayer" colorspacename="RGBA" filename="layer2" x="6" y="58" channelflags="1110"/>'
    edited(tmp_path, lambda data: re.sub(rb'<layer [^>]*name="spare"[^>]*>', spare, data))
    assert probe(shown("a.kra#spare", tmp_path), "s.bounds", 0) == near((10, 60, 4, 4))
    assert box_of(shown("a.kra", tmp_path, (80, 70)).frame(1), BLUE) == (10, 60, 14, 64)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (b'"paintlayer"', b'"shapelayer"', "only Krita can draw"),
        (b'"RGBA"', b'"RGBA16"', "other than 8-bit RGB"),
        (b"DATA 1\n", b"DATA 2\n", "damaged"),
        (b"\xe0\xf9\x00", b"\xff\xf9\xff", "damaged"),
    ],
)
def test_a_krita_layer_that_cannot_be_drawn_is_refused(tmp_path, old, new, message):
    assert message in refusal("a.kra#spare", edited(tmp_path, lambda data: data.replace(old, new)))


def shaded(folder, layers, nodes, members="nop(1s);"):
    """Over an orange ground. The grey is 100, and covers (11, 11)."""
    write_ora(folder / "a.ora", f'<image w="40" h="30"><stack>{layers}</stack></image>')
    return film(members, f'background = "rgb(200 100 0)"; {nodes}', (40, 30), folder)


def grey(name, mode):
    return f'<layer name="{name}" src="grey.png" x="10" y="10" composite-op="{mode}"/>'


MULTIPLIED = (200 * 100 / 255, 100 * 100 / 255, 0, 255)


@pytest.mark.parametrize(
    ("layers", "more", "color"),
    [
        (grey("a", "svg:multiply"), "", MULTIPLIED),
        (grey("a", "svg:multiply"), ", blend: normal", (100, 100, 100, 255)),
        (grey("a", "svg:screen"), "", (255 - 55 * 155 / 255, 255 - 155 * 155 / 255, 100, 255)),
        (grey("a", "krita:linear_dodge"), "", (255, 200, 100, 255)),
        (f'<stack composite-op="svg:multiply">{grey("a", "svg:src-over")}</stack>', "", MULTIPLIED),
        (f'<stack name="a" isolation="auto">{grey("b", "svg:multiply")}</stack>', "", MULTIPLIED),
        (f'<stack name="a">{grey("b", "svg:multiply")}</stack>', "", (100, 100, 100, 255)),
        (grey("a", "svg:overlay"), ", blend: multiply", MULTIPLIED),
    ],
)
def test_a_part_keeps_its_blend_mode(tmp_path, layers, more, color):
    made = shaded(tmp_path, layers, f'sprite s("a.ora#a"{more});')
    assert pixel(made.frame(1), 11, 11) == near(color, 1) and warnings(made) == []


def test_the_blend_mode_follows_the_cel(tmp_path):
    layers = grey("a", "svg:src-over") + grey("b", "svg:multiply")
    made = shaded(tmp_path, layers, 'sprite s(["a.ora#a", "a.ora#b"]);', "nop(1f); set(s, cel: 1); nop(1f);")
    assert pixel(made.frame(1), 11, 11) == (100, 100, 100, 255)
    assert pixel(made.frame(2), 11, 11) == near(MULTIPLIED, 1)


def test_a_puppet_of_a_part_keeps_its_blend_mode(tmp_path):
    made = shaded(tmp_path, grey("a", "svg:multiply"), 'puppet p("a.ora#a", at: (11, 11));')
    assert pixel(made.frame(1), 11, 11) == near(MULTIPLIED, 1)


def test_a_blend_mode_that_no_node_has_is_named(tmp_path):
    (warning,) = warnings(shaded(tmp_path, grey("a", "svg:overlay"), 'sprite s("a.ora#a");'))
    assert "`overlay`" in warning.message
