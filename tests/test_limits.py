"""Each limit of docs/reference/limits.md is refused by a process that may use 2 GB and 10 s of CPU."""

import gzip
import os
import re
import resource
import shutil
import struct
import subprocess
import zlib
from importlib.util import find_spec
from zipfile import ZIP_DEFLATED, ZipFile

import av
import numpy as np
import pytest
from PIL import Image
from support import COMMAND, STOCK

import gaffe

KID = 'puppet kid("kid.svg", skeleton: "kid.yaml");'
CHECK, RUN = "check", "probe --at end 1"


def timed(head="", members="nop(1s);", size="8, 8"):
    return f'var n = 0; circle b(1);\n{head}\nanime("a", {size}) {{ {members} }}'


def zeros(size):
    def write(path):
        path.touch()
        os.truncate(path, size)

    return write


def png(width, height):
    """Only its header is true."""

    def chunk(data):
        return struct.pack(">I", len(data) - 4) + data + struct.pack(">I", zlib.crc32(data))

    header = b"IHDR" + struct.pack(">IIBBBBB", width, height, 1, 0, 0, 0, 0)
    pixels = zlib.compress(bytes(height * (1 + (width + 7) // 8)), 1)
    return b"\x89PNG\r\n\x1a\n" + chunk(header) + chunk(b"IDAT" + pixels) + chunk(b"IEND")


def ora(layers, side=8, layer=lambda: png(8, 8)):
    def write(path):
        with ZipFile(path, "w", ZIP_DEFLATED, compresslevel=1) as file:
            stack = '<layer name="l" src="l.png"/>' * layers
            file.writestr("stack.xml", f'<image w="{side}" h="{side}"><stack>{stack}</stack></image>')
            file.writestr("l.png", layer())

    return write


def with_gap(path):
    with av.open(str(path), "w", format="matroska") as container:
        stream = container.add_stream("pcm_s16le", rate=8000, layout="mono")
        for second in (0, 14401):
            frame = av.AudioFrame.from_ndarray(np.zeros((1, 800), np.int16), "s16", "mono")
            frame.sample_rate, frame.pts = 8000, second * 8000
            container.mux(stream.encode(frame))


def gif(frames, side):
    frame = b",\0\0\0\0\1\0\1\0\0\2\2D\1\0"
    return lambda path: path.write_bytes(b"GIF89a" + struct.pack("<HH", side, side) + b"\x80" + bytes(8) + frame * frames + b";")  # fmt: skip


def restated(kind, old, new, frames=1):
    """A picture of 41 × 37 px, whose header says otherwise."""

    def write(path):
        first, *rest = (Image.new("L", (41, 37), 99 * number) for number in range(frames))
        first.save(path, kind, append_images=rest, lossless=True)
        path.write_bytes(path.read_bytes().replace(old, new, 1))

    return write


def kra(tiles, last):
    """One layer, which says that it has so many tiles. It has two: at the origin and at `last`."""

    def write(path):
        layer = '<layer name="l" nodetype="paintlayer" colorspacename="RGBA" filename="l"/>'
        header = f"VERSION 2\nTILEWIDTH 64\nTILEHEIGHT 64\nPIXELSIZE 4\nDATA {tiles}\n"
        with ZipFile(path, "w") as file:
            file.writestr(
                "maindoc.xml", f'<DOC><IMAGE width="8" height="8"><layers>{layer}</layers></IMAGE></DOC>'
            )
            file.writestr("a/layers/l", f"{header}0,0,LZF,0\n{last},{last},LZF,0\n")

    return write


def wav(seconds, rate=8000):
    def write(path):
        size = seconds * rate
        form = struct.pack("<IHHIIHH", 16, 1, 1, rate, rate, 1, 8)
        path.write_bytes(b"RIFF" + struct.pack("<I", size + 36) + b"WAVEfmt " + form + b"data" + struct.pack("<I", size))  # fmt: skip
        os.truncate(path, 44 + size)

    return write


def mp3(seconds):
    """With no header that states its length."""

    def write(path):
        with av.open(path, "w", options={"write_xing": "0", "id3v2_version": "0"}) as file:
            stream = file.add_stream("mp3", 44100, layout="mono", bit_rate=32000)
            frame = av.AudioFrame.from_ndarray(np.zeros((1, 441000), np.float32), "fltp", "mono")
            frame.rate = 44100
            file.mux([*stream.encode(frame), *stream.encode(None)])
        path.write_bytes(path.read_bytes() * (seconds // 10))

    return write


def bvh(joints=0, depth=0, frames=1, step=0.1):
    joint = "JOINT j{} {{ OFFSET 0 1 0 CHANNELS 0 "
    inside = "".join(joint.format(n) + "}\n" for n in range(joints)) + "".join(map(joint.format, range(depth))) + "}" * depth  # fmt: skip
    motion = f"MOTION\nFrames: {frames}\nFrame Time: {step}\n" + "0\n" * frames
    return f"HIERARCHY ROOT r {{ OFFSET 0 0 0 CHANNELS 1 Zrotation\n{inside} }}\n{motion}"


def skeleton(joints, parent):
    rows = (f"- {{name: j{n}, parent: j{parent(n)}, loc: [9, {n}]}}\n" for n in range(1, joints))
    return "skeleton:\n- {name: j0, parent: null, loc: [9, 0]}\n" + "".join(rows)


def shots(path):
    for number in range(110):
        path.with_name(f"x{number or ''}").write_text(timed(members=f'shot("x{number + 1}");'))


def doubled(form, times):
    return " ".join(form.replace("NEXT", str(n + 1)).replace("THIS", str(n)) for n in range(times))


SPRITE, SOUND = timed('sprite s("x");'), timed('sound s("x");')
PERFORM, PUPPET = timed(KID, 'perform(kid, "x");'), timed('puppet p("kid.svg", skeleton: "x");')
SAY = timed('sprite m("star.png", grid: (8, 1));', 'say(m, "@");')
SVG = '<svg xmlns="http://www.w3.org/2000/svg" width="{}" height="8">{}</svg>'
HUGE = zeros(3_000_000_000)

# What the message says, the command, the script, and the file `x`: its contents, or what writes it.
CASES = {
    "characters of a text": ("100,000", CHECK, timed(f'text t("{"word " * 96_000}");')),
    "spans": ("100,000", "render", timed(f'text t() {{ for i in 0..99 {{ span s("{"word " * 9000}"); }} }}')),
    "outline of a text": ("10,000,000", "render", timed(f'text t("{"@" * 99_000}", size: 400, stroke: "red");')),
    "code": ("100,000", CHECK, timed('code c(file: "x", language: "python");'), "a = 1\n" * 1_000_000),
    "formula": ("5,000", CHECK, timed(f'math f("{"x+" * 400_000}");')),
    "nested formula": ("50 deep", CHECK, timed(f'math f("{"x^{" * 1200}{"}" * 1200}");')),
    "morph": ("5,000", CHECK, timed(f'text t("{"word " * 19_000}");', "morph(b, t, over: 1s);")),
    "script": ("10 MB", CHECK, HUGE),
    "import": ("10 MB", CHECK, timed('import "x";'), HUGE),
    "region file": ("10 MB", CHECK, timed('scenery = "park.svg"; scenery.regions = "x";'), HUGE),
    "table": ("10 MB", "render --each x", timed("param a = 1;"), HUGE),
    "cells of a row": ("16,384", "render --each x", timed("param a = 1;"), "a\n" + "1," * 4_000_000),
    "cell of a table": ("131,072", "render --each x", timed("param a = 1;"), 'a\n"' + "1\n" * 4_000_000),
    "cue file": ("10 MB", CHECK, SAY.replace('"@"', '"chime.wav", cues: "x"'), HUGE),
    "cel library": ("10 MB", CHECK, SPRITE, lambda path: (path.write_text("<cels>"), HUGE(path))),
    "input log": ("100 MB", "queue --input x", timed(), HUGE),
    "clip": ("100 MB", CHECK, PERFORM, HUGE),
    "picture file": ("2,000 MB", CHECK, SPRITE, HUGE),
    "font file": ("2,000 MB", CHECK, timed('text t("a", font: "x.ttf");'), lambda path: HUGE(path.with_suffix(".ttf"))),
    "blocks": ("100 deep", CHECK, timed(members="pipe() {" * 500_000)),
    "brackets": ("100 deep", CHECK, timed("let a = " + "(" * 1_000_000)),
    "actions": ("100 deep", CHECK, timed("action f(k) { if k > 0 { f(k - 1); } nop(1f); }", "f(101);")),
    "actions while running": ("100 deep", RUN, timed("action f() { nop(1f); if n < 1 { f(); } }", "f();")),
    "actors": ("100 deep", CHECK, timed("actor a() { a inner(); } a first();")),
    "shots": ("100 deep", CHECK, timed(members='shot("x");'), shots),
    "lists": ("100 deep", CHECK, timed("let a0 = 1;" + doubled("let aNEXT = [aTHIS];", 102))),
    "XML": ("100 deep", CHECK, SPRITE, SVG.format(8, "<g>" * 1_000_000)),
    "statements": ("2,000,000", CHECK, timed(members="for i in 0..2000 { for j in 0..1001 { nop(1ms); } }")),
    "statements, loop after loop": ("2,000,000", CHECK, timed(members="for i in 0..9 { nop(1ms); } for i in 0..1999992 { nop(1ms); }")),
    "statements of actions": ("2,000,000", CHECK, timed("action f(k) { for i in 0..2000 { nop(1ms * k); } }", "for k in 0..2000 { f(k); }")),
    "slots": ("10,000,000", CHECK, 'scenery = "star.png"; anime("a", 8, 8) { pipe(10000001) { pan(0, 0, 8, 8, 0, 0, 8, 8); } }'),
    "film": ("4 hours", CHECK, timed(members="nop(14401s);")),
    "film of doubling actions": ("4 hours", CHECK, timed(doubled("action fTHIS() { fNEXT(); fNEXT(); }", 60) + "action f60() { nop(1f); }", "f0();")),
    "film of open length": ("4 hours", CHECK, timed(members="move(b, 1, 0, speed: 0.00001);")),
    "--length": ("14400s", "render --length 14401s", timed()),
    "while true": ("4 hours", CHECK, timed('flock f(circle(1), count: 20000);', "pipe(while: true) { nop(1s); }")),
    "while of tiny passes": ("100,000 steps", CHECK, timed(members="pipe(while: n < 1) { move(b, 1, 0, over: 1ms); }")),
    "while of empty passes": ("100,000 steps", CHECK, timed(members="pipe(1ms, while: n < 1) {}")),
    "while of large passes": ("100,000 steps", CHECK, timed(members="pipe(while: n < 1) { pipe(times: 9000) { nop(1ms); } }")),
    "while beside particles": ("100,000 steps", CHECK, timed('emitter e("star.png");', "pipe(while: n < 1) { nop(1s); }")),
    "short passes": ("too often", RUN, timed(members="pipe(times: 1000000) { nop(0.5ms); }")),
    "sound": ("4 hours", CHECK, SOUND, wav(14401)),
    "sound of unstated length": ("4 hours", CHECK, SOUND, lambda path: (mp3(14410)(path.with_suffix(".mp3")), path.symlink_to("x.mp3"))),
    "sound with a long gap": ("4 hours", CHECK, SOUND, with_gap),
    "spoken line": ("30 minutes", CHECK, SAY.replace("@", "x"), wav(1801)),
    "line with words": ("60 s" if find_spec("pocketsphinx") else "needs pocketsphinx", "lips --words hello", wav(61)),
    "written line": ("1,000", CHECK, timed('voice v("en_US-john-medium");', f'say(v, "{"la " * 334}");')),
    "frame rate": ("1000", CHECK, timed("fps = 1001;")),
    "frame": ("16,384", CHECK, timed(size="16385, 8")),
    "--scale": ("16,384", "render --scale 2049", timed()),
    "--motion-blur": ("64", "render --motion-blur 65", timed()),
    "--jobs": ("1024", "render --jobs 1025", timed()),
    "--frames": ("1000", "sheet --frames 1001", timed()),
    "WebP": ("16,383", "render -o a.webp --jobs 2", timed(size="16384, 8")),
    "MP4": ("cannot hold", "render -o a.mp4 --jobs 2", timed(size="16384, 16384")),
    "sprite sheet": ("8,192", "render --atlas --jobs 2", timed("circle c(500, at: (time / 1s, 500));", "nop(600s);", "1920, 1080")),
    "picture": ("256 megapixels", CHECK, SPRITE, lambda path: path.write_bytes(png(16001, 16000))),
    "TIFF": ("256 megapixels", CHECK, SPRITE, restated("TIFF", struct.pack("<HHII", 256, 4, 1, 41), struct.pack("<HHII", 256, 4, 1, 7_000_000))),
    "AVIF": ("256 megapixels", CHECK, SPRITE, restated("AVIF", struct.pack(">II", 41, 37), struct.pack(">II", 16001, 16000))),
    "frames of an animation": ("10,000", CHECK, SPRITE, gif(5_000_000, 1)),
    "pixels of a GIF's frames": ("256 megapixels", CHECK, SPRITE, gif(65, 2000)),
    "pixels of a WebP's frames": ("256 megapixels", CHECK, SPRITE, restated("WEBP", b"\x28\0\0\x24\0\0", b"\0\x28\0\0\x28\0", 3)),
    "Krita layer": ("256 megapixels", CHECK, SPRITE, kra(2, 16000)),
    "all Krita layers": ("1,024 megapixels", CHECK, SPRITE, kra(250_001, 64)),
    "PPM": ("256 megapixels", CHECK, SPRITE, "P6 16001 16000 255 "),
    "SVG": ("10,000,000", CHECK, SPRITE, SVG.format(10_000_001, "")),
    "pattern": ("8192", CHECK, SPRITE, SVG.format(8, '<pattern id="p" width="9000" height="9000" patternUnits="userSpaceOnUse"><rect width="1" height="1"/></pattern><rect width="8" height="8" fill="url(#p)"/>')),
    "SVG elements": ("1,000,000", CHECK, SPRITE, SVG.format(8, "<g/>" * 1_000_000)),
    "SVG uses": ("1,000,000", CHECK, SPRITE, SVG.format(8, "".join(f'<g id="g{n}">' + f'<use href="#g{n + 1}"/>' * 9 + "</g>" for n in range(20)))),
    "chain of SVG uses": ("100 deep", CHECK, SPRITE, SVG.format(8, "".join(f'<use id="g{n}" href="#g{n + 1}"/>' for n in range(5000)))),
    "svgz": ("100 MB", CHECK, SPRITE, lambda path: path.write_bytes(gzip.compress(bytes(101_000_000), 1))),
    "entities": ("10 MB", CHECK, SPRITE, '<!DOCTYPE svg [<!ENTITY e0 "ha">' + "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12)) + "]>" + SVG.format(8, "&e12;")),
    "CSS": ("10 MB", CHECK, SPRITE, SVG.format(8, f"<style>{'g {}' * 2_600_000}</style>")),
    "CSS selectors": ("steps", CHECK, SPRITE, SVG.format(8, f"<style>x {'g ' * 20} {{ fill: red }}</style>{'<g>' * 90}{'</g>' * 90}")),
    "SVG part": ("32 pages", CHECK, timed('sprite s("x#far");'), SVG.format(8, '<rect id="far" x="300" width="1" height="1"/>')),
    "cels of a sheet": ("100,000", CHECK, timed('sprite s("park.svg", grid: (1000, 101));')),
    "Photoshop": ("256 megapixels", CHECK, SPRITE, lambda path: path.write_bytes(b"8BPS" + struct.pack(">H6xHIIHH14x", 1, 3, 16001, 16000, 8, 3))),
    "canvas": ("256 megapixels", CHECK, SPRITE, ora(1, 16001)),
    "layers": ("10,000", CHECK, SPRITE, ora(10_001)),
    "file of a layer": ("256 MB", CHECK, SPRITE, ora(1, layer=lambda: bytes(256_000_001))),
    "all layers": ("1,024 megapixels", CHECK, SPRITE, ora(17, layer=lambda: png(8000, 8000))),
    "nodes": ("1,000,000", CHECK, timed("for i in 0..1000001 { circle c(1); }")),
    "nodes, loop after loop": ("1,000,000", CHECK, timed("for i in 0..9 { circle c(1); } for i in 0..999992 { circle d(1); }")),
    "nodes of a tree": ("1,000,000", CHECK, timed("actor t(k) { if k > 0 { t l(k - 1); t r(k - 1); } } t all(30);")),
    "nodes of actors": ("1,000,000", CHECK, timed("actor t() { for i in 0..2000 { circle c(1); } } for i in 0..2000 { t a(); }")),
    "spawned nodes": ("20,000", RUN, timed("actor t() { for i in 0..9 { circle c(1); } }", "pipe(times: 3000) { spawn(t()); nop(1ms); }")),
    "nodes of doubling actors": ("1,000,000", CHECK, timed(doubled("actor aTHIS() { aNEXT l(); aNEXT r(); }", 40) + "actor a40() {} a0 all();")),
    "statements of a tree that draws": ("2,000,000", CHECK, timed("action f(k) { set(n, random(0, 1)); if k > 0 { f(k - 1); f(k - 1); } }", "f(24);")),
    "choices of a node": ("10,000", CHECK, timed("circle c(1); let p0 = n > 0 ? b : c;" + doubled("let pNEXT = n > 1 ? pTHIS : pTHIS;", 60) + "circle d(1, x: p60.x);")),
    "text": ("1,000,000", CHECK, timed('let s0 = "ab";' + doubled("let sNEXT = sTHIS + sTHIS;", 40) + "text t(s40);")),
    "overlays": ("250", RUN, timed("circle c(1);", "pipe(times: 99999) { rotate(c, 1, over: 1ms, mix: 99s); }")),
    "signals": ("1,000", RUN, timed('on signal("a") { send("a"); }', 'send("a"); nop(1s);')),
    "number": ("1e+12", CHECK, timed(members="move(b, 1.1e12, 0, over: 1s);")),
    "particles": ("200,000", RUN, timed('emitter e("star.png", rate: 1e9);')),
    "flock": ("20,000", CHECK, timed("flock f(circle(1), count: 20001);")),
    "steps": ("40,000", RUN, timed('import "gaffe:motions";' + KID, "walk(kid, 1000000000, over: 14000s);")),
    "chain": ("32", CHECK, timed(KID, "reach(kid.left_hand, b, chain: 33, over: 1s);")),
    "joints of a puppet": ("256", CHECK, PUPPET, skeleton(257, lambda n: 0)),
    "skeleton file": ("200,000", CHECK, PUPPET, "#" * 200_001),
    "depth of a skeleton": ("100 joints deep", CHECK, PUPPET, skeleton(103, lambda n: n - 1)),
    "joints of a clip": ("1,000", CHECK, PERFORM, bvh(joints=1001)),
    "depth of a clip": ("100", CHECK, PERFORM, bvh(depth=101)),
    "joints × frames": ("10,000,000", CHECK, PERFORM, bvh(joints=999, frames=10_001)),
    "frame time": ("60", CHECK, PERFORM, bvh(step=61)),
    "frames of a cel library": ("longer than any film", CHECK, SPRITE, '<cels xmlns="urn:gaffe:cels:1"><cel id="a" src="star.png"/><sequence id="s"><frame cel="a" for="14401s"/></sequence></cels>'),
    "place of a region's point": ("10,000,000", CHECK, timed('scenery = "park.svg"; scenery.regions = "x";'), "a,10000001,0"),
    "place in a log": ("1,000,000,000", "queue --input x", timed(), '{"t": 0, "event": "move", "x": 2e9, "y": 0}'),
    "errors": ("a.g:102:", CHECK, timed(members="what();\n" * 5000)),
}  # fmt: skip


def cap():
    resource.setrlimit(resource.RLIMIT_AS, (2_000_000_000,) * 2)
    resource.setrlimit(resource.RLIMIT_CPU, (10, 10))


@pytest.fixture(scope="module", autouse=True)
def kernels():
    """They are compiled once on a machine, which is no part of a refusal."""
    gaffe.loads(timed('emitter e("star.png");'), STOCK).at(1)


@pytest.mark.parametrize("name", CASES)
def test_input_past_a_limit_is_refused_within_the_cap(name, tmp_path):
    limit, command, *files = CASES[name]
    shutil.copytree(STOCK, tmp_path, dirs_exist_ok=True)
    for path, contents in zip([tmp_path / "a.g", tmp_path / "x"], files, strict=False):
        contents(path) if callable(contents) else path.write_text(contents)
    before = set(tmp_path.iterdir())
    first, *rest = command.split()
    words = [*COMMAND, first, "a.g", *rest]
    result = subprocess.run(words, cwd=tmp_path, preexec_fn=cap, capture_output=True, text=True)
    assert result.returncode in (1, 2), result.stderr[-500:]
    assert "Traceback" not in result.stderr
    said = [line for line in result.stderr.splitlines() if not re.match(r" +\d* \|", line)]
    print(*said[:2])
    assert limit in " ".join(said)
    assert set(tmp_path.iterdir()) == before


def test_a_tree_within_the_limit_keeps_all_its_draws():
    tree = "action f(k) { move(b, random(-1, 1), 0, over: 1s); if k > 0 { f(k - 1); f(k - 1); } }"
    show = gaffe.loads(timed(tree, "f(10);")).start()
    places = [0]
    for _ in range(2**11 - 1):
        show.advance(1)
        places.append(show.get("b.x"))
    assert len(set(np.diff(places).round(9))) > 2000
