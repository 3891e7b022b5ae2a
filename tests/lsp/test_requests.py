import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
HEAD = """import "lib.g";
scenery.regions = "park.lm";
let gap = 3;
circle ball(9) { rect hat((4, 4)); }
actor fish(color) { var wag = 0; circle eye(1); action swim(far) { nop(1s); } }
fish nemo("red");
for i in 0..3 { text word("a"); }
"""
LIBRARY = "let _own = 1;\n# Up and down.\naction hop(who, height = 50) { nop(1s); }\n"
ANIME = HEAD + 'anime("🎬", 9, 9) { '


@pytest.fixture(autouse=True)
def _files(editor):
    (editor.folder / "lib.g").write_text(LIBRARY)
    (editor.folder / "park.lm").write_text("a,1,1\nb,8,1\nc,4,8\nflap!FFFFFF=a,b,c\n")


@pytest.mark.parametrize(
    ("text", "offered", "left_out"),
    [
        (HEAD + "|", "circle fish fps scenery.regions anime let", "move hop"),
        (HEAD + "scenery.|", "regions", "x"),
        (HEAD + "ease = |", "bounce", "iris"),
        (HEAD + "state a() { mo|", "move go race", "circle"),
        (HEAD + "on |", "press hit", "move"),
        (HEAD + "on hit(ball, fish) { remove(hit.|", "a b", "x"),
        (HEAD + "circle |", "", "ball"),
        (HEAD + "circle c(3, |", "fill: opacity:", "over: world:"),
        (HEAD + 'sprite s("a", blend: |', "add multiply gap", "fill:"),
        (HEAD + "fish dory(|", "color: at:", "radius:"),
        (HEAD + "action a(size) { for n in 0..2 { let b = 1; nop(|); let c = 2; } }", "size n b", "c i far"),
        (HEAD + "actor a() { var v = 1; set(self.|", "v angle", "wag"),
        (HEAD + "action a(who) { nop(who.|", "x angle", "radius"),
        (ANIME + "mo|\n nop(1s); }", "move pipe hop scene nemo", "circle fps"),
        (ANIME + "nop(1s)\n mo|", "move", "gap"),
        (ANIME + "move(|", "ball hat eye flap gap camera sin", "_own far wag"),
        (ANIME + "move(ball, 1, 2, over: 1s, |", "ease: delay: mix:", "over: ball"),
        (ANIME + "move(ball, 1, 2, ease: |) }", "in_out bezier", "dissolve"),
        (ANIME + "to(ball, at: (1, 2), |", "radius: fill: over:", "wag: at:"),
        (ANIME + "to(nemo, |", "wag: x:", "radius:"),
        (ANIME + "keys(ball) { |", "at", "move"),
        (ANIME + "pipe(times: |", "forever", ""),
        (ANIME + "spawn(|", "fish circle", ""),
        (ANIME + "hop(ball, |", "height:", ""),
        (ANIME + "nemo.|", "swim wag eye x", "radius far"),
        (ANIME + "let b = ball; nop(1 + b.ra|", "radius hat", "swim"),
        (ANIME + "nop(word[gap - 1].|", "font", "radius"),
        (ANIME + "nop(ball.hat.at.|", "x y", "angle"),
        (ANIME + "nop(camera.|", "zoom", "radius"),
        (ANIME + "scene day() { circle sun(1); } nop(|", "day", "sun"),
        (HEAD + "circle c(3, at: |\ncircle late(1);", "late ball", ""),
        (HEAD + "circle c(3, at: |) { circle dot(1); } circle late(1);", "late", ""),
        (HEAD + "action a(si|", "", "ball"),
        (HEAD + "for n |", "in", "ball"),
        (HEAD + "let area(wide, tall) = wide * |", "wide tall gap", ""),
        (HEAD + "let area(wide, |", "", "gap"),
        (HEAD + "let area(wide) = wide; circle c(|", "area", "wide"),
        (HEAD + "let area(wide) = wide; let a = area(|", "wide:", ""),
        (HEAD + "for i in 0..2 { var lift = 0; } circle c(|", "lift", "i"),
        (ANIME + "if gap > 1 {} else if gap > 0 { let b = 1; nop(|", "b gap", ""),
        (ANIME + "# mo|", "", "move"),
        (ANIME + 'shot("a|', "", "ball"),
        (ANIME + "nop(1.|", "", "x ball"),
    ],
    ids=lambda value: value.removeprefix(ANIME).removeprefix(HEAD),
)
def test_completion(editor, text, offered, left_out):
    labels = {each["label"] for each in editor.ask("completion", text)}
    assert set(offered.split()) <= labels and not set(left_out.split()) & labels


def test_the_parts_of_a_text_are_offered(editor):
    offered = editor.ask("completion", 'math f("x"); anime("a", 9, 9) { hide(f.|')
    assert {"letters", "words"} & {each["label"] for each in offered} == {"letters"}


def test_joints_from_a_skeleton_file_are_offered(editor):
    for name in ("kid.svg", "kid.yaml"):
        shutil.copy(ROOT / "docs/stock" / name, editor.folder)
    text = 'puppet kid("kid.svg", skeleton: "kid.yaml"); anime("a", 9, 9) { '
    editor.type(text + "nop(1s); }")
    assert editor.messages() == []
    assert "left_knee" in {each["label"] for each in editor.ask("completion", text + "rotate(kid.|")}


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        (ANIME + "m|ove(ball", "- `over`: "),
        (ANIME + "|hop(ball);", "action hop(who, height = 50)\n```\n\nUp and down."),
        (ANIME + "to(ball, opa|city: 1);", "`1` by default"),
        (ANIME + "nop(ga|p);", "let gap = 3"),
        ("let area(w) = w * w; let a = ar|ea(2);", "let area(w) = w * w"),
        (ANIME + "nop(ease: line|ar);", "linear()"),
        (ANIME + "action move() {} mo|ve();", "action move()"),
        (HEAD + "cir|cle c(1);", "circle(radius"),
        (HEAD + "f|ps = 3;", "frames a second"),
        (HEAD + "on pre|ss {}", "press(node:)"),
    ],
    ids=lambda value: value.removeprefix(ANIME).removeprefix(HEAD),
)
def test_hover(editor, text, shown):
    assert shown in editor.ask("hover", text)["contents"]["value"]


@pytest.mark.parametrize(
    ("text", "callee", "current"),
    [
        ("hop(ball, |", "hop", "height = 50"),
        ("hop(ball, (1, |", "hop", "height = 50"),
        ('hop("a, (|', "hop", "who"),
        ("hop(ball, clamp(1, |", "clamp", "low"),
        ("move(ball, sin(1), 2, over: |); }", "move", "over:"),
        ("to(ball, radius: |", "to", "radius:"),
        ("nemo.swim(|", "swim", "far"),
    ],
)
def test_signatures(editor, text, callee, current):
    answer = editor.ask("signatureHelp", ANIME + text)
    [signature] = answer["signatures"]
    start, end = signature["parameters"][answer["activeParameter"]]["label"]
    assert (signature["label"].partition("(")[0], signature["label"][start:end]) == (callee, current)


@pytest.mark.parametrize(
    ("text", "place"),
    [
        (ANIME + "move(ba|ll", ("film.g", 3, 7)),
        (ANIME + "move(ball.h|at", ("film.g", 3, 22)),
        (ANIME + "nemo.sw|im();", ("film.g", 4, 55)),
        (ANIME + "let gap = 1; nop(g|ap);", ("film.g", 7, 24)),
        (HEAD + "let f(gap) = g|ap;", ("film.g", 7, 6)),
        (ANIME + "let gap = g|ap + 1;", ("film.g", 2, 4)),
        (ANIME + "ho|p(ball);", ("lib.g", 2, 7)),
        (ANIME + "hop(ball, hei|ght: 1);", ("lib.g", 2, 16)),
        (ANIME + "move(fl|ap", ("park.lm", 3, 0)),
        (HEAD + "fi|sh dory(1);", ("film.g", 4, 6)),
        ('import "li|b.g";', ("lib.g", 0, 0)),
    ],
    ids=str,
)
def test_definitions(editor, text, place):
    found = editor.ask("definition", text)
    start = found["range"]["start"]
    assert (found["uri"], start["line"], start["character"]) == (editor.uri(place[0]), *place[1:])


def test_definitions_in_unsaved_bundled_and_region_files(editor):
    editor.type('import "film.g"; import "gaffe:motions";\n' + LIBRARY, "lib.g")
    assert editor.ask("definition", ANIME + "ho|p(")["range"]["start"]["line"] == 3
    assert editor.ask("definition", ANIME + "wa|lk(") is None
    assert editor.ask("definition", ANIME + "mo|ve(") is None
    point = editor.ask("definition", "a,1,1\nb,8,1\nc,4,8\nflap!FFFFFF=a,|b,c", "park.lm")
    assert point["range"]["start"] == {"line": 1, "character": 0}


def test_formatting(editor):
    def edits(text):
        editor.type(text)
        options = {"tabSize": 8, "insertSpaces": False}
        return editor.request(
            "textDocument/formatting", textDocument={"uri": editor.uri("film.g")}, options=options
        )

    [edit] = edits('let a=1;\r\nlet b="🎬";')
    assert edit["newText"] == 'let a = 1;\r\nlet b = "🎬";\r\n'
    assert edit["range"] == {"start": {"line": 0, "character": 0}, "end": {"line": 1, "character": 11}}
    assert not edits(edit["newText"]) and not edits("let  a = ;")


def test_every_request_is_answered_while_a_script_is_typed(editor):
    text = (ROOT / "examples/pond/pond.g").read_text("utf-8")
    for end in range(0, len(text), 97):
        for method in ("completion", "hover", "signatureHelp", "definition"):
            assert isinstance(editor.ask(method, text[:end] + "|" + text[end + 30 :]), dict | list | None)
