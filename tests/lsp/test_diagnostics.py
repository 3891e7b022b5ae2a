import os
import sys

from click.testing import CliRunner
from support import RED, flat, save, script

from gaffe._cli.main import cli

EMOJI = 'let a = "🎬"; let b = nothing;'
LIBRARY = "action hop(who) { move(who, 0, -9, over: 1s); }"
REGIONS = "a,1,1\nb,8,1\nc,4,8\nflap!FFFFFF=a,b,c\n"


def ends(message):
    return [
        (each["line"], each["character"]) for each in (message["range"]["start"], message["range"]["end"])
    ]


def test_messages_follow_the_unsaved_text(editor):
    editor.type(script("mvoe(ball, 1, 1, over: 1s);"))
    [found] = editor.messages()
    assert (found["severity"], ends(found)) == (1, [(2, 0), (2, 4)])
    assert found["message"] == "there is no operation or compound `mvoe`\nhint: did you mean `move`?"
    editor.type(script("rotate(ball, 90, over: 1s);"))
    assert [each["severity"] for each in editor.messages()] == [2]
    editor.close("film.g")
    editor.messages(until=lambda found: not found)


def test_columns_are_in_the_agreed_units_and_numba_is_not_loaded(editor, utf8_editor):
    for each, extra in ((editor, 1), (utf8_editor, 3)):
        each.type(script("nop(1s);", "#\f\u2028\r\n" + EMOJI))
        assert ends(each.messages()[0])[0] == (1, EMOJI.index("nothing") + extra)
    imports = (utf8_editor.folder / "imports.log").read_text()
    assert "gaffe._compiler.script" in imports and "numba" not in imports


def test_a_library_is_checked_alone_and_through_its_users(editor):
    (editor.folder / "lib.g").write_text(LIBRARY)
    editor.type(LIBRARY + "let part = flap;", "lib.g")
    assert editor.messages("lib.g") == []
    editor.type(script("hop(ball);", 'import "lib.g"; circle ball(5);'))
    assert editor.messages() == []
    editor.type(LIBRARY.replace("-9", "high"), "lib.g")
    [inside], [at_call] = editor.messages("lib.g", until=bool), editor.messages(until=bool)
    assert "`high` is not defined" in inside["message"]
    assert at_call["message"].startswith("lib.g:1:32: `high`") and ends(at_call) == [(2, 0), (2, 3)]
    editor.close("lib.g")
    for name in ("film.g", "lib.g"):
        editor.messages(name, until=lambda found: not found)


def test_texts_without_a_file(editor):
    editor.type(LIBRARY, "untitled:Untitled-1")
    assert editor.messages("untitled:Untitled-1") == []
    editor.type("let a = ;", "new.g")
    assert len(editor.messages("new.g")) == 1
    editor.type("circle ball(5);")
    assert "has no `anime`" in editor.messages()[0]["message"]


def test_region_files(editor):
    save(editor.folder / "s.png", flat(9, 9, RED))
    editor.type(REGIONS, "s.lm")
    editor.type(script("move(flap, 1, 1, over: 1s);", 'scenery = "s.png"; scenery.regions = "s.lm";'))
    assert editor.messages() == []
    editor.type(REGIONS.replace("a,b,c", "a,b,d"), "s.lm")
    assert ends(editor.messages("s.lm", until=bool)[0]) == [(3, 16), (3, 17)]
    assert "no point `d`" in editor.messages(until=bool)[0]["message"]


def test_a_picture_is_loaded_again_only_when_it_changes(editor):
    picture, text = save(editor.folder / "a.png", flat(9, 9, RED)), script("nop(1s);", 'sprite a("a.png");')
    editor.type(text)
    assert editor.messages() == []
    before = picture.stat()
    picture.write_bytes(b"x" * before.st_size)
    os.utime(picture, ns=(before.st_atime_ns, before.st_mtime_ns))
    editor.type(text + " ")
    assert editor.messages() == []
    picture.write_bytes(b"no picture")
    editor.type(text)
    assert len(editor.messages()) == 1


def test_a_warning_from_loading_outlasts_the_next_key(editor):
    svg = '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"><foreignObject/></svg>'
    (editor.folder / "a.svg").write_text(svg)
    for line in (0, 1):
        editor.type(script("nop(1s);", "\n" * line + 'sprite a("a.svg");'))
        assert [(each["severity"], ends(each)[0]) for each in editor.messages()] == [(2, (line, 9))]
    editor.type(script("nop(1s);"))
    assert editor.messages() == []


def test_an_endless_film_is_not_run(editor):
    editor.type(script("pipe(while: true) { nop(1ms); }"))
    assert editor.messages() == []


def test_a_slow_script_holds_up_neither_requests_nor_newer_text(editor):
    slow = script("for i in 0..400 { for j in 0..400 { move(ball, SUM, 0, over: 1ms); } }")
    slow = slow.replace("SUM", " + ".join(["sin(i * j)"] * 30))
    assert editor.ask("hover", slow.replace("move", "mo|ve"))
    editor.type(script("nop(1s);"), "other.g")
    editor.type(slow)
    assert editor.messages("other.g") == []
    assert editor.uri("film.g") not in editor.published
    editor.type(script("oops();"))
    assert len(editor.messages()) == 1


def test_without_the_extra_it_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "pygls", None)
    result = CliRunner().invoke(cli, ["lsp"])
    assert result.exit_code == 1 and 'pip install ".[lsp]"' in result.stderr


def test_with_a_root_nothing_outside_is_checked_or_offered(confined_editor, tmp_path):
    (tmp_path / "lib.g").write_text("let secret = 1;")
    text = 'import "../lib.g"; let a = sec|ret; anime("a", 8, 8) { nop(1s); }'
    assert not confined_editor.ask("definition", text)
    assert "leads outside the root" in confined_editor.messages()[0]["message"]


def test_by_default_nothing_outside_the_scripts_folder_is_offered(editor, tmp_path_factory):
    (library := tmp_path_factory.mktemp("private") / "lib.g").write_text("let secret = 1;")
    assert not editor.ask(
        "definition", f'import "{library}"; let a = sec|ret; anime("a", 8, 8) {{ nop(1s); }}'
    )
    assert "leads outside the root" in editor.messages()[0]["message"]
