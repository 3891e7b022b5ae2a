"""Renames, deletions and missing joints, as the page asks for them."""

import re
import shutil
from pathlib import Path

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from studio.client import Client, at, draw_art
from support import run

import gaffe
from gaffe._base.diagnostics import Fault

FOX = Path(__file__).parents[2] / "examples" / "puppet"
# Each @ is a use of the worm's joint, and each `tail` is something else.
LIBRARY = """action wag(who) { rotate(who.@, 1, over: 1s); }
action spin(tail) { rotate(tail, 1, over: 1s); }
action unused(worm) { hide(worm.tail); }
"""
FILM = """import "lib.g";
puppet worm("worm.png") { joint @(10, 20) { joint waist(50, 20, angle: @.angle); } }
let pet = worm;
let end = worm.@;  # the tail
text sign("tail", align: left, x: pet.@.x);
anime("a", 160, 90) {
  wag(worm);
  spin(@);
  spin(tail: end);
  if false { hide(@); }
  pipe() { let tail = sign; hide(tail); }
  scene other() { circle tail(3); hide(tail); hide(worm.@); nop(1s); }
}
"""


def texts(folder):
    return [(folder / name).read_text() for name in ("film.g", "lib.g")]


def opened(folder, film=FILM):
    (folder / "lib.g").write_text(LIBRARY.replace("@", "tail"))
    client = Client(folder, film.replace("@", "tail"))
    assert client.ask("state")["film"]
    return client


def test_a_rename_follows_every_use_and_nothing_else(folder):
    client = opened(folder)
    client.edit("rename joint", joint="tail", name="left")
    assert texts(folder) == [FILM.replace("@", "left"), LIBRARY.replace("@", "left")]
    client.edit("rename joint", joint="left", name="tail_end")
    assert texts(folder) == [FILM.replace("@", "tail_end"), LIBRARY.replace("@", "tail_end")]
    client.ask("undo")
    assert texts(folder) == [FILM.replace("@", "left"), LIBRARY.replace("@", "left")]


def test_the_joint_of_an_actor_does_not_take_a_name_that_is_spelled_out_further_up(folder):
    text = """actor bug() { puppet p("worm.png") { joint @(10, 20); } hide(@); }
circle tail(3);
anime("a", 160, 90) { scene s() { bug b(); hide(tail); hide(b.@); nop(1s); } }"""
    client = opened(folder, text)
    client.edit("rename joint", puppet="s.b.p", joint="tail", name="sting")
    assert client.script.read_text() == text.replace("@", "sting")


@pytest.mark.parametrize(("name", "line"), [("sign", 8), ("pet", 8), ("x", None), ("end", 8)])
def test_a_name_that_would_clash_is_refused_with_its_line(folder, name, line):
    film = FILM.replace("pet.@.x", "worm.x") if name == "x" else FILM
    client = opened(folder, film)
    before = texts(folder)
    with pytest.raises(Fault, match=rf"`{name}` already means something in .* at film.g:{line or 5}"):
        client.edit("rename joint", joint="tail", name=name)
    assert texts(folder) == before


def test_a_use_that_two_puppets_share_cannot_follow_one(folder):
    second = 'puppet eel("worm.png") { joint tail(9, 20); }\n'
    client = opened(
        folder,
        f'import "lib.g"; {second}{second.replace("eel", "worm")}anime("a", 9, 9) {{ wag(worm); wag(eel); }}',
    )
    with pytest.raises(Fault, match=r"lib.g:1: `eel` has no part or property `end`"):
        client.edit("rename joint", joint="tail", name="end")


def test_a_joint_is_not_deleted_while_a_use_would_fall_to_another_node(folder):
    text = """circle head(3);
puppet worm("worm.png") { joint head(80, 20); circle hat(2, angle: head.angle); }
anime("a", 160, 90) { nop(1s); }"""
    with pytest.raises(Fault, match=r"`head` is used in .* at film.g:2"):
        opened(folder, text).edit("remove joint", joint="head")


def test_the_foxs_tail_is_renamed_with_its_uses(folder):
    shutil.copy(FOX / "fox.svg", folder)
    client = Client(folder, text := (FOX / "puppet.g").read_text())
    assert client.edit("rename joint", puppet="fox", joint="tail", name="brush_root")["messages"] == []
    assert client.script.read_text() == text.replace("joint tail(", "joint brush_root(").replace(
        "(tail,", "(brush_root,"
    )


@pytest.mark.parametrize(
    "use",
    ["actor fan(who) { wave(who); } fan f(worm);", "on press { wave(worm); }", "state s() { idle(worm); }"],
)
def test_a_name_that_a_motion_needs_is_kept(folder, use):
    arm = "{ joint hip(9, 20) { joint left_shoulder(30, 20) { joint left_elbow(50, 20) { joint left_hand(80, 20); } } } }"
    text = f"""import "gaffe:motions"; puppet worm("worm.png") {arm}
puppet eel("worm.png") {arm}
{use} anime("a", 160, 90) {{ nop(1s); }}"""
    client = Client(folder, text)
    with pytest.raises(Fault, match=r"film\.g:3 knows this joint by its name, `left_hand`"):
        client.edit("rename joint", joint="left_hand", name="paw")
    client.edit("rename joint", joint="left_hand", name="left_hand_2")
    client.edit("rename joint", puppet="eel", joint="left_hand", name="fin")
    assert client.script.read_text() == text.replace("left_hand", "fin").replace("fin(", "left_hand_2(", 1)


def test_a_puppet_with_no_joints_is_rigged_until_the_script_compiles(folder):
    text = 'import "gaffe:motions";\npuppet worm("worm.png");\nanime("a", 160, 90) { nod(worm); rotate(tail, 1, over: 1s); }\n'
    client = Client(folder, text)
    state = client.ask("state")
    needs = state["puppets"][0]["needs"]
    assert state["film"] is None and state["lacksJoints"] and {"neck", "tail"} <= set(needs)
    assert client.ask("art", angles={}).pixels.shape == (40, 100, 4)
    for count, name in enumerate(needs):
        assert client.ask("state")["puppets"][0]["needs"] == needs[count:]
        client.edit("add joint", joint="", name="new", at=at(10 + 5 * count, 20))
        state = client.edit("rename joint", joint="new", name=name)
    assert state["film"] and not state["lacksJoints"] and gaffe.load(client.script).duration > 1


@pytest.mark.parametrize("member", ["wave(worm);", "hide(worm.left_hand);"])
def test_check_suggests_finding_the_joints(folder, member):
    (folder / "film.g").write_text(
        f'import "gaffe:motions"; puppet worm("worm.png"); anime("a", 9, 9) {{ {member} }}'
    )
    assert "hint: give the puppet `skeleton: auto`" in run("check", str(folder / "film.g")).stderr


@pytest.mark.parametrize(
    "members", ["rotate(worm.tail, 1, over: 1);  nop(2);", "hide(ball.tail);", "hide(bal);"]
)
def test_any_other_error_has_to_be_mended_first(folder, members):
    client = Client(
        folder,
        f'puppet worm("worm.png") {{ joint a(9, 20); }} circle ball(3); anime("a", 160, 90) {{ {members} }}',
    )
    assert client.ask("state")["puppets"] == []


NAMES = st.sampled_from(["tail", "waist", "head", "sign", "angle"])
EDITS = ["add joint", "rename joint", "remove joint", "move joint", "add face", "move face", "add point"]
OTHERS = ["drag", "photo", "undo", "redo", "save", "slip", "mend"]
STEPS = st.tuples(st.sampled_from(EDITS + OTHERS), NAMES, NAMES, st.integers(0, 2))


@settings(max_examples=10, deadline=None, derandomize=True, phases=[Phase.generate])
@given(st.lists(STEPS, min_size=12, max_size=16))
def test_after_any_edits_and_saves_the_script_compiles_or_the_edit_was_refused(tmp_path_factory, steps):
    """An editor saves at any time, also what does not compile, and the studio may not have heard of it yet."""
    draw_art(folder := tmp_path_factory.mktemp("edits"))
    client = opened(folder, 'scenery = "sky.png"; circle ball(9, at: (120, 70));\n' + FILM)

    def files():
        return {path.name: path.read_bytes() for path in folder.iterdir()}

    for step, joint, name, number in steps:
        before, text = files(), client.script.read_text()
        saves = {
            "save": text.replace("  wag(worm);", f"  wag(worm); hide(worm.{joint});"),
            "slip": text + "slip(",
            "mend": re.sub(r" hide\(worm.\w+\);(?! nop)|slip\(", "", text),
        }
        if step in saves:
            client.script.write_text(saves[step])
            continue
        try:
            if step in ("undo", "redo"):
                client.ask(step)
            elif step == "photo":
                client.ask("photo", name=f"{name}.png", file=before["worm.png"])
            elif step == "drag":
                client.drag((120, 70), (number, 1))
            else:
                client.edit(step, joint=joint, name=name, feature=number, at=at(70 + 3 * number, 20))
        except Fault as refusal:
            assert refusal.message and files() == before
        # While joints are missing, steps towards them are saved, though the script is not yet whole.
        if files() != before and not client.ask("state")["lacksJoints"]:
            assert gaffe.load(client.script).duration


def test_dragging_a_found_joint_declares_it(folder):
    shutil.copy(FOX.parents[1] / "docs" / "stock" / "cat.jpg", folder)
    client = Client(folder, 'puppet cat("cat.jpg", skeleton: auto);\nanime("a", 160, 90) { nop(1s); }')
    assert client.ask("state")["film"]
    for x in (425, 430):
        client.edit("move joint", puppet="cat", joint="left_elbow", at=at(x, 390))
    assert client.script.read_text().startswith(
        'puppet cat("cat.jpg", skeleton: auto) {\n  joint left_elbow(430, 390);\n}'
    )
