"""`--root`. Each test stands in `root`, beside `outside`, and both hold the same stock of files."""

import os
import shutil
import subprocess
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

import pytest
from PIL import Image
from support import COMMAND, RED, STOCK, box_of, flat, marked, run, save, script, wait_until, warnings

import gaffe
from gaffe._base.root import Root
from gaffe._base.source import Source
from gaffe._cluster.films import _FilmTask
from gaffe._driver.rendering import Options
from gaffe._media.text import font_catalog
from gaffe._output.target import Still

SVG = '<svg xmlns="http://www.w3.org/2000/svg" xmlns:x="http://www.w3.org/1999/xlink" width="16" height="16">{}</svg>'
CELS = '<cels xmlns="urn:gaffe:cels:1">{}</cels>'
STILL = 'anime("a", 16, 16) {}'
KID = 'puppet kid("kid.svg", skeleton: "kid.yaml");'

# The script's head and members, the file that `@` stands for, and a file in between, if there is one.
ROUTES = {
    "sprite": ('sprite s("@");', "", "red.png"),
    "glob": ('sprite s("@");', "", "r*.png"),
    "part": ('sprite s("@#dot");', "", "dot.svg"),
    "scenery": ('scenery = "@";', "", "red.png"),
    "regions": ('scenery = "park.svg"; scenery.regions = "@";', "", "park.lm"),
    "import": ('import "@";', "", "library.g"),
    "shot": ("", 'shot("@");', "short.g"),
    "font": ('text t("a", font: "@");', "", "font.ttf"),
    "sound": ('sound s("@");', "play(s);", "chime.wav"),
    "cues": ('sprite m("red.png", grid: (4, 2));', 'say(m, "chime.wav", cues: "@");', "cues.tsv"),
    "puppet": ('puppet kid("@", skeleton: "kid.yaml");', "", "kid.svg"),
    "skeleton": ('puppet kid("kid.svg", skeleton: "@");', "", "kid.yaml"),
    "clip": (KID, 'perform(kid, "@");', "wave.bvh"),
    "particle": ('emitter e("@");', "", "red.png"),
    "cloth": ('cloth c("@");', "", "red.png"),
    "within an import": ('import "via"; a b();', "", "red.png", 'actor a() { sprite s("@"); }'),
    "within a shot": ("", 'shot("via");', "red.png", 'sprite s("@"); anime("b", 8, 8) { nop(1s); }'),
    "svg image": ('sprite s("via");', "", "red.png", SVG.format('<image x:href="@"/>')),
    "svg filter": ('sprite s("via");', "", "red.png", SVG.format('<filter><feImage href="@"/></filter>')),
    "cel": ('sprite s("via");', "", "red.png", CELS.format('<cel id="a" src="@"/>')),
    "drawing in a cel": ('sprite s("via");', "", "red.png", CELS.format('<cel id="a">' + SVG.format('<image href="@"/>') + "</cel>")),
    "sound of a cel": ('sprite s("via#q");', "", "chime.wav", CELS.format('<cel id="a" src="red.png"/><sequence id="q"><frame cel="a" for="1s" sound="@"/></sequence>')),
}  # fmt: skip


@pytest.fixture(autouse=True)
def outside(tmp_path, monkeypatch):
    for name in ("outside", "root"):
        monkeypatch.chdir(shutil.copytree(STOCK, tmp_path / name))
        save("red.png", flat(16, 16, RED))
        Path("font.ttf").write_bytes(font_catalog.bundled_files()[0].read_bytes())
        Path("dot.svg").write_text(SVG.format('<circle id="dot" r="9"/>'))
        Path("library.g").write_text("let secret = 1;")
        Path("short.g").write_text('anime("b", 8, 8) { nop(2f); }')
        Path("cues.tsv").write_text("0.00\tA\n0.05\tX\n")
    return tmp_path / "outside"


def refusal(text, root="."):
    with pytest.raises(gaffe.ScriptError) as caught:
        gaffe.loads(text, root=root)
    (error,) = [each for each in caught.value.diagnostics if each.severity == "error"]
    assert "leads outside the root" in error.message
    return error


@pytest.mark.parametrize("root", [None, "."])
@pytest.mark.parametrize("route", ROUTES)
def test_every_way_of_naming_a_file_stops_at_the_root_and_tells_nothing(route, root, outside):
    head, members, name, *between = ROUTES[route]

    def naming(folder):
        Path("via").write_text("".join(between).replace("@", folder + name))
        return script(f"{members} nop(1s);", head).replace("@", folder + name)

    Path("door").symlink_to(outside)
    gaffe.loads(naming(""), root=root)
    gaffe.loads(naming("../outside/"), root="..")
    ways = [
        "../outside/",
        "..\\outside\\",
        f"{outside}/",
        "door/",
        "DOOR/",
        "../outside/../root/",
        "door/../root/",
    ]
    while_there = [refusal(naming(way), root) for way in ways]
    assert all(error.hints[1].endswith("`--root ..`") for error in while_there if "DOOR" not in error.message)
    assert all(name in marked(error) or "via" in (error.file, marked(error)[1:4]) for error in while_there)
    shutil.rmtree(outside)
    assert [str(refusal(naming(way), root)) for way in ways] == list(map(str, while_there))


@pytest.mark.parametrize("name", ["link.png", "LINK.png", "l*.png", "link.png#part"])
@pytest.mark.parametrize(
    "target", ["../outside/red.png", "../outside/none.png", "../outside/../root/red.png"]
)
def test_a_link_to_a_file_outside_is_refused(name, target):
    Path("link.png").symlink_to(target)
    refusal(f'sprite s("{name}"); {STILL}')


def test_a_neighbour_whose_name_begins_alike_is_outside_and_the_parent_is_not_listed(outside):
    outside.rename(outside.with_name("root2"))
    for name in ("../root2/red.png", "../*", "..", "../ROOT/red.png", "../root3"):
        assert "root2" not in " ".join(refusal(f'sprite s("{name}"); {STILL}').hints)


def test_a_link_beyond_the_longest_path_is_not_taken_for_a_file(outside):
    home, long = Path.cwd(), "d" * 200
    for _ in range(25):
        Path(long).mkdir()
        Path("l").symlink_to(long)
        os.chdir(long)
    Path("red.png").symlink_to(outside / "red.png")
    os.chdir(home)
    refusal(f'sprite s("{"l/" * 25}red.png"); {STILL}')


@pytest.mark.parametrize("root", [None, "."])
@pytest.mark.parametrize("name", ["loop.png", "lo*.png"])
def test_a_circle_of_links_is_an_error(root, name):
    Path("loop.png").symlink_to("loop.png")
    with pytest.raises(gaffe.ScriptError, match=r"1:10: error: .*leads"):
        gaffe.loads(f'sprite s("{name}"); {STILL}', root=root)


def test_all_that_stays_inside_works(tmp_path):
    Path("art").mkdir()
    Path("art/near.png").symlink_to("../red.png")
    Path("art/far.png").symlink_to(tmp_path / "root/red.png")
    (tmp_path / "alias").symlink_to("root")
    for name in ("art/near.png", "ART/far.png", "art/*.png", "art/../red.png", "../root/red.png", tmp_path / "root/red.png"):  # fmt: skip
        Path("a.g").write_text(f'sprite s("{name}", at: (8, 8)); {STILL}')
        for path, root in [
            ("a.g", "../alias"),
            ("../alias/a.g", "."),
            ("../alias/a.g", "../alias"),
            ("a.g", "/"),
        ]:
            assert box_of(gaffe.load(path, root=root).at(0), RED) == (0, 0, 16, 16)


def test_what_comes_with_gaffe_works_but_not_by_its_path():
    text = script("walk(kid, distance: 50, over: 1s);", f'import "gaffe:motions"; {KID} text a("Hé", at: (20, 20)); text b("b", font: "Noto Sans Bold");')  # fmt: skip
    assert (gaffe.loads(text, root=".").at(0.5) == gaffe.loads(text).at(0.5)).all()
    refusal(f'import "{Path(gaffe.__file__).with_name("_library")}/motions.g"; {STILL}')


def test_installed_fonts_are_not_looked_at(monkeypatch):
    monkeypatch.setattr(font_catalog, "installed", lambda: pytest.fail("the installed fonts were read"))
    with pytest.raises(gaffe.ScriptError, match="installed fonts lie outside the root"):
        gaffe.loads(f'text t("a", font: "DejaVu Sans"); {STILL}', root=".")
    # DejaVu, which most machines have, has the star, and the default font has not.
    pictures = []
    for family in ("Noto Sans", "DejaVu Sans", "serif", "monospace"):
        Path("t.svg").write_text(SVG.format(f'<text y="14" font-family="{family}">g</text>'))
        film = gaffe.loads(f'sprite s("t.svg", at: (8, 8)); text t("★", at: (99, 0)); {STILL}', root=".")
        pictures.append(film.at(0).tobytes())
        assert "★" in warnings(film)[-1].message
    # The default font stands in for each but `monospace`, which comes with gaffe.
    assert len(set(pictures[:3])) == 1 and pictures[3] != pictures[0]


@pytest.mark.parametrize(
    "markup",
    [
        '<filter id="f"><feImage href="#link.png"/></filter><rect width="16" height="16" filter="url(#f)"/>',
        '<image href="file://@/red.png" width="16" height="16"/>',
        '<use href="@/red.svg#box"/>',
        '<style>@import "@/red.css";</style><rect width="16" height="16" fill="none"/>',
        '<rect width="16" height="16" fill="url(@/red.svg#paint) none"/>',
        '<image href="inner.svg" width="16" height="16"/>',
    ],
)
def test_resvg_opens_nothing_by_itself(markup, outside):
    Path("#link.png").symlink_to(outside / "red.png")
    (outside / "red.css").write_text("rect { fill: red }")
    (outside / "red.svg").write_text(SVG.format('<pattern id="paint" width="1" height="1"><rect id="box" width="16" height="16" fill="red"/></pattern>'))  # fmt: skip
    Path("inner.svg").write_text(SVG.format(f'<image href="{outside}/red.png" width="16" height="16"/>'))
    Path("a.svg").write_text(SVG.format(markup.replace("@/", f"{outside}/")))
    assert box_of(gaffe.loads(f'sprite s("a.svg", at: (8, 8)); {STILL}', root=".").at(0), RED) is None


def test_entities_and_the_layers_of_openraster_name_no_files(outside):
    Path("a.svg").write_text(f'<!DOCTYPE svg [<!ENTITY e SYSTEM "{outside}/library.g">]>' + SVG.format("<text>&e;</text>"))  # fmt: skip
    with ZipFile("a.ora", "w") as file:
        file.writestr("mimetype", "image/openraster")
        file.writestr("stack.xml", '<image w="16" h="16"><stack><layer name="l" src="../outside/red.png"/></stack></image>')  # fmt: skip
    for name, cause in [("a.svg", "follows none"), ("a.ora#l", "outside/red.png")]:
        with pytest.raises(gaffe.ScriptError, match=cause):
            gaffe.loads(f'sprite s("{name}"); {STILL}', root=".")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.ffconcat", "ffconcat version 1.0\nfile link.wav\n"),
        ("a.m3u8", "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\nlink.wav\n#EXT-X-ENDLIST\n"),
    ],
)
def test_a_playlist_leads_nowhere(name, text, outside):
    Path("link.wav").symlink_to(outside / "chime.wav")
    Path(name).write_text(text)
    with pytest.raises(gaffe.ScriptError, match="is not a sound file"):
        gaffe.loads(f'sound s("{name}"); {STILL}', root=".")


@pytest.mark.parametrize(
    "command", [["render"], ["check"], ["queue"], ["sheet"], ["probe", "--at", "0"], ["play"]]
)
def test_each_command_keeps_to_the_root(command):
    Path("a.g").write_text(f'param art = "red.png";\nsprite s(art); {STILL}')
    result = run(
        *command, "a.g", *["1"] * ("probe" in command), "--root", ".", "--set", "art=../outside/red.png"
    )
    assert result.exit_code == 1
    assert result.stderr.startswith("a.g:2:10: error: `../outside/red.png` leads outside the root")


@pytest.mark.parametrize("words", [["@"], ["check", "@"], ["fmt", "@"], ["short.g", "--input", "@"], ["short.g", "--each", "@"]])  # fmt: skip
def test_the_files_of_the_call_lie_inside_too(words):
    Path("link").symlink_to("../outside/library.g")
    for name in ("link", "../outside/library.g", "../outside/librar.g"):
        result = run(*(word.replace("@", name) for word in words), "--root", ".")
        assert result.exit_code == 1
        assert f"`{name}` leads outside the root" in result.stderr
        assert "secret" not in result.stderr


def test_a_root_is_a_folder():
    for root in ("none", "red.png", ""):
        assert run("short.g", "--root", root).exit_code == 2
        with pytest.raises(ValueError, match="root"):
            gaffe.load("short.g", root=root)


def test_a_row_that_names_a_file_outside_has_no_film():
    Path("a.g").write_text(f'param art = "red.png"; sprite s(art); {STILL}')
    Path("t.csv").write_text("name,art\nbad,../outside/red.png\ngood,red.png\n")
    result = run("a.g", "--root", ".", "--each", "t.csv", "-o", "out/{name}.png")
    assert result.stderr.startswith("t.csv:2:5: error: row 2: `../outside/red.png` leads outside the root")
    assert list(Path("out").iterdir()) == [Path("out/good.png")]


def test_no_number_of_steps_up_leads_out_of_a_workers_copy(outside):
    name = "../" * 30 + f"{outside}/new.png"
    source = Source("a.g", f'sprite s("{name}", at: (8, 8)); {STILL}', Path.cwd())
    row = _FilmTask(source, {}, [], Options(), Still(Path("a.png")), (Path.cwd() / name,), True, [])
    (picture,) = row.render(Path("red.png").read_bytes()).outputs
    assert Image.open(BytesIO(picture)).convert("RGBA").getpixel((8, 8)) == RED
    assert not (outside / "new.png").exists()


def test_a_script_names_outputs_only_inside_and_the_caller_anywhere(outside):
    os.chdir(outside)
    for command in ("render", "sheet"):
        result = run(command, "../root/short.g", "--root", "../root")
        assert result.stderr.startswith("../root/short.g:1:1: error: the script's own output, `b")
    assert not list(outside.glob("b*"))
    assert run("../root/short.g", "--root", "../root", "-o", "new/a.mp4").exit_code == 0
    os.chdir("../root")
    assert run("short.g", "--root", ".").stdout == "b.mp4\n"


@pytest.mark.parametrize(
    ("link", "words"),
    [
        ("b.mp4", ["short.g"]),
        ("x.mp4", ["short.g", "-o", "x.mp4"]),
        ("f2.png", ["short.g", "-o", "f%d.png"]),
        ("x.json", ["short.g", "-o", "x.png", "--atlas"]),
        ("x.png", ["sheet", "short.g", "-o", "x.png"]),
        ("x.jsonl", ["play", "short.g", "--record", "x.jsonl"]),
    ],
)
def test_no_link_inside_leads_an_output_out(link, words, outside):
    Path(link).symlink_to(outside / "library.g")
    result = run(*words, "--root", ".")
    assert result.exit_code == 1
    assert f"`{link}`" in result.stderr
    assert (outside / "library.g").read_text() == "let secret = 1;"


def test_watching_keeps_to_the_root(outside):
    Path("link.png").symlink_to(outside / "red.png")
    Path("a.g").write_text(f'sprite s("link.png"); {STILL}')
    log = Path(".log")
    with log.open("w") as output:
        process = subprocess.Popen([*COMMAND, "a.g", "-o", "a.png", "--watch", "--root", "."], stderr=output)
    try:
        wait_until(lambda: "watching" in log.read_text())
        Path("a.g").write_text(f'sprite s("../outside/red.png"); {STILL}')
        wait_until(lambda: log.read_text().count("watching") == 2)
    finally:
        process.kill()
        process.wait()
    assert log.read_text().count("leads outside the root") == 2


def test_the_studio_keeps_to_the_root():
    desk_module = pytest.importorskip("gaffe._studio.session")
    Path("a.g").write_text(f'sprite s("../outside/red.png"); {STILL}')
    session = desk_module.Session(Path("a.g"), Root(Path()))
    session.open()
    assert "leads outside the root" in str(session.answers["state"](None))
    assert "leads outside the root" in run("studio", "../outside/short.g", "--root", ".", "--no-open").stderr
