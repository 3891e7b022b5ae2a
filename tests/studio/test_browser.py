"""The page in headless Chromium, used as an animator would. Every script here is 160 × 90."""

import os
import subprocess
import time
import wave
from pathlib import Path

import av
import numpy as np
import pytest
from playwright.sync_api import expect
from studio.client import serving
from support import COMMAND

import gaffe

RED, GREEN, BLUE, WHITE = [255, 0, 0], [0, 255, 0], [0, 0, 255], [255, 255, 255]
ROLLING = """fps = 10;
param shade = "#ff0000";
circle ball(8, at: (20, 45), fill: shade);  # it rolls
anime("a", 160, 90) {
  move(ball, 100, 0, over: 2s);
  nop(1s);
}
"""
# The first picture may have to wait for the kernels to compile.
PATIENCE = 120


def until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


class Seat:
    def __init__(self, page, studio):
        self.page, self.script, self._address = page, studio.script, studio.address

    def open(self, text):
        self.script.write_text(text)
        self.page.goto(self._address)
        lines = self.page.locator("#source > div")
        until(lambda: lines.all_text_contents() == text.splitlines())
        state = self.page.request.post(f"{self._address}api/params", data={"params": {}}).json()
        assert not state["messages"]
        until(lambda: self.page.get_attribute("#picture", "data-build") == str(state["film"]["build"]))

    def shows(self, frame):
        expect(self.page.locator("#picture")).to_have_attribute("data-frame", str(frame))

    def color(self, x, y):
        read = "(canvas, [x, y]) => [...canvas.getContext('2d').getImageData(x, y, 1, 1).data]"
        return self.page.locator("#picture").evaluate(read, [x, y])[:3]

    def sees(self, x, y, color):
        until(lambda: self.color(x, y) == color)

    def spot(self, x, y, width=160):
        box = self.page.locator("#picture").bounding_box()
        return box["x"] + x * box["width"] / width, box["y"] + y * box["width"] / width

    def drag(self, start, end):
        self.page.mouse.move(*start)
        self.page.mouse.down()
        self.page.mouse.move(*end, steps=3)
        self.page.mouse.up()

    def on_ruler(self, share):
        box = self.page.locator("#ruler").bounding_box()
        return box["x"] + share * box["width"], box["y"] + 10

    def lit_line(self):
        return self.page.locator("#source > .chosen")


@pytest.fixture
def seat(browser, studio):
    page, troubles = browser.new_page(viewport={"width": 1100, "height": 700}), []
    page.on("pageerror", lambda error: troubles.append(error))
    page.on("request", lambda sent: sent.url.startswith(studio.address) or troubles.append(sent.url))
    yield Seat(page, studio)
    page.close()
    assert not troubles


def test_scrub_edit_break_and_mend(seat):
    seat.open(ROLLING)
    seat.drag(seat.on_ruler(0.9), seat.on_ruler(10.5 / 30))
    seat.shows(11)
    assert (seat.color(70, 45), seat.color(20, 45)) == (RED, WHITE)

    seat.script.write_text(ROLLING.replace("#ff0000", "#0000ff"))
    seat.sees(70, 45, BLUE)

    seat.script.write_text(ROLLING.replace("move(ball", "move(bal"))
    expect(seat.page.locator("#messages")).to_contain_text("did you mean `ball`?")
    expect(seat.lit_line()).to_have_attribute("data-line", "5")
    assert seat.color(70, 45) == BLUE

    seat.script.write_text(ROLLING)
    seat.sees(70, 45, RED)
    expect(seat.page.locator("#messages")).to_be_empty()
    seat.shows(11)

    seat.page.fill("#param-shade", "#00ff00")
    seat.page.keyboard.press("Enter")
    seat.sees(70, 45, GREEN)
    assert seat.script.read_text() == ROLLING


def test_keys_step_loop_zoom_and_show_onion_skins(seat):
    seat.open(ROLLING)
    page = seat.page
    for key, frame in [("End", 30), ("ArrowLeft", 29), ("Home", 1), ("Shift+ArrowRight", 11)]:
        page.keyboard.press(key)
        seat.shows(frame)
    page.keyboard.press("k")
    until(lambda: seat.color(40, 45) not in (WHITE, RED))
    assert seat.color(70, 45) == RED

    for key in ["k", "i", ".", ".", "o"]:
        page.keyboard.press(key)
    seat.shows(13)
    watch = "(canvas) => { window.seen = []; new MutationObserver(() => seen.push(+canvas.dataset.frame)).observe(canvas, {attributeFilter: ['data-frame']}) }"
    page.locator("#picture").evaluate(watch)
    page.keyboard.press("Space")
    until(lambda: (np.diff(page.evaluate("seen")) < 0).any())
    page.keyboard.press("Space")
    assert set(page.evaluate("seen")) <= {11, 12, 13}
    expect(page.locator("#play")).to_have_attribute("aria-pressed", "false")

    page.keyboard.press("0")
    assert page.locator("#picture").bounding_box()["width"] == 160


def test_a_click_finds_the_line_and_a_drag_moves_the_node(seat):
    seat.open(ROLLING)
    page = seat.page
    bar = page.locator(".bar", has_text="move(ball")
    bar.click()
    expect(seat.lit_line()).to_have_attribute("data-line", "5")
    assert bar.bounding_box()["width"] == pytest.approx(
        page.locator("#ruler").bounding_box()["width"] * 2 / 3, abs=1
    )

    page.mouse.click(*seat.spot(20, 45))
    expect(seat.lit_line()).to_have_attribute("data-line", "3")
    expect(page.locator("#coordinates")).to_have_text("20, 45")

    seat.drag(seat.spot(20, 45), seat.spot(50, 25))
    seat.sees(50, 25, RED)
    assert seat.script.read_text() == ROLLING.replace("(20, 45)", "(50, 25)")
    page.keyboard.press("Control+z")
    seat.sees(20, 45, RED)
    assert seat.script.read_text() == ROLLING


def test_a_drag_is_refused_if_the_file_changes_under_it(seat):
    seat.open(ROLLING)
    seat.page.mouse.move(*seat.spot(20, 45))
    seat.page.mouse.down()
    seat.page.mouse.move(*seat.spot(50, 25))
    seat.script.write_text(newer := ROLLING.replace("#ff0000", "#0000ff"))
    seat.sees(20, 45, BLUE)
    seat.page.mouse.up()
    expect(seat.page.locator("#toast")).to_contain_text("has changed meanwhile")
    assert seat.script.read_text() == newer


def test_rig_a_region_and_render_it(seat):
    seat.open('scenery = "sky.png";  # the sky\nanime("a", 160, 90) {\n  nop(1s);\n}\n')
    page = seat.page
    page.click("nav >> text=Scenery")
    for count, corner in enumerate([(38, 28), (82, 28), (90, 60), (38, 52)], 1):
        page.mouse.click(*seat.spot(*corner))
        expect(page.locator("#outline")).to_contain_text(f"p{count}")
    seat.drag(seat.spot(90, 60), seat.spot(82, 52))
    expect(page.locator("#source")).to_contain_text("p3,82,52")
    page.click("#dropper")
    page.mouse.click(*seat.spot(120, 70))
    page.fill("#region-name", "flap")
    page.click("#region-save")
    expect(page.locator("#regions")).to_contain_text("flap")

    regions = "p1,38,28\np2,82,28\np3,82,52\np4,38,52\nflap!0000FF=p1,p2,p3,p4\n"
    assert seat.script.with_suffix(".lm").read_text() == regions
    text = seat.script.read_text()
    assert text.startswith('scenery = "sky.png";  # the sky\nscenery.regions = "film.lm";\n')
    moving = text.replace(
        "nop(1s);", 'move(flap, 60, 0, over: 1s); paint(flap, "background morph"); nop(1s);'
    )
    picture = gaffe.loads(moving, seat.script.parent).at(1.5)
    assert (picture[40, 60, :3].tolist(), picture[40, 120, :3].tolist()) == (BLUE, RED)


def test_rig_a_puppet_and_render_it(seat):
    seat.open('puppet worm("worm.png", pivot: (0, 0));\nanime("a", 160, 90) {\n  nop(1s);\n}\n')
    page = seat.page
    page.click("nav >> text=Puppets")
    expect(page.locator("#picture")).to_have_attribute("width", "100")
    for name, x in [("tail", 10), ("waist", 50), ("head", 80)]:
        page.mouse.click(*seat.spot(x, 20, width=100))
        expect(page.locator("#joint-name")).to_be_focused()
        page.keyboard.type(f"{name}\n")
        expect(page.locator("#joints .chosen")).to_contain_text(name)
    head, waist = seat.spot(90, 20, width=100), seat.spot(50, 20, width=100)
    seat.drag(seat.spot(80, 20, width=100), head)
    expect(page.locator("#joints .chosen")).to_contain_text("90, 20")

    text = seat.script.read_text()
    joints = (
        "{\n  joint tail(10, 20) {\n    joint waist(50, 20) {\n      joint head(90, 20);\n    }\n  }\n}\n"
    )
    assert text.startswith(f'puppet worm("worm.png", pivot: (0, 0)) {joints}')

    page.click("#bend")
    seat.drag(head, (waist[0], waist[1] + 100))
    # The trial shows 30 px around the picture, at 8 times its size.
    seat.sees(8 * (30 + 50), 8 * (30 + 58), GREEN)
    assert seat.script.read_text() == text

    picture = gaffe.loads(text.replace("nop(", "set(worm.waist, angle: 90deg); nop("), seat.script.parent).at(
        0
    )
    assert (picture[55, 50, :3].tolist(), picture[20, 85, :3].tolist()) == (GREEN, WHITE)


WORMS = """puppet worm("worm.png") {
  joint tail(10, 20) {
    joint waist(50, 20) { joint head(80, 20); }
  }
}
anime("a", 160, 90) { nop(1s); }
"""


def open_puppets(seat, text):
    seat.open(text)
    seat.page.click("nav >> text=Puppets")
    expect(seat.page.locator("#picture")).to_have_attribute("width", "100")
    return seat.page


def test_the_choice_outlasts_an_editors_save_and_a_double_click_deletes_one_joint(seat):
    page = open_puppets(seat, WORMS)
    page.click("#joints >> text=head")
    newer = 'puppet other("sky.png");\n' + WORMS.replace("  joint tail", "  joint tip(6, 20);\n  joint tail")
    seat.script.write_text(newer)
    expect(page.locator("#joints")).to_contain_text("tip")
    expect(page.locator("#joints .chosen")).to_contain_text("head")
    page.dblclick("#joint-remove", delay=300)
    expect(page.locator("#joints .chosen")).to_contain_text("waist")
    page.keyboard.press("Control+z")
    expect(page.locator("#joints")).to_contain_text("head")
    assert seat.script.read_text() == newer


def test_a_refused_edit_or_undo_says_so(seat):
    page = open_puppets(seat, text := WORMS.replace("nop(1s);", "rotate(head, 1, over: 1s);"))
    page.click("#joints >> text=head")
    page.keyboard.press("Delete")
    expect(page.locator("#toast.refusal")).to_contain_text("film.g:6")
    seat.drag(seat.spot(80, 20, width=100), seat.spot(90, 20, width=100))
    expect(page.locator("#toast")).to_have_text("Saved")
    seat.script.write_text(text + "# newer\n")
    expect(page.locator("#source")).to_contain_text("# newer")
    page.click("#undo")
    expect(page.locator("#toast.refusal")).to_contain_text("cannot undo")


def hold_edits(page):
    """Keeps each edit from the studio until the function that it gives is called, as a slow compile would."""
    held = []
    page.route("**/api/edit", lambda route: held.append(route))

    def let_go():
        until(lambda: page.wait_for_timeout(10) or held)
        page.unroute("**/api/edit")

    return let_go


def test_typing_a_joints_name_is_never_lost(seat):
    page = open_puppets(seat, WORMS)
    let_go = hold_edits(page)
    page.mouse.dblclick(*seat.spot(30, 20, width=100))
    page.keyboard.type("ri")
    let_go()
    expect(page.locator("#joints")).to_contain_text("joint1")
    seat.script.write_text(seat.script.read_text() + "# newer\n")
    expect(page.locator("#source")).to_contain_text("# newer")
    page.keyboard.type("b\n")
    expect(page.locator("#source")).to_contain_text("joint rib(30, 20);")
    assert "joint1" not in seat.script.read_text() and "joint2" not in seat.script.read_text()


def test_escape_cancels_a_rename_and_a_new_joint_can_be_undone_at_once(seat):
    page = open_puppets(seat, WORMS)
    page.mouse.dblclick(*seat.spot(80, 20, width=100))
    page.keyboard.type("nose")
    page.keyboard.press("Escape")
    expect(page.locator("#joint-name")).to_have_value("head")
    page.mouse.click(*seat.spot(50, -6, width=100))
    page.mouse.click(*seat.spot(93, 20, width=100))
    expect(page.locator("#source")).to_contain_text("joint joint1(93, 20);")
    page.keyboard.press("Control+z")
    expect(page.locator("#joints")).not_to_contain_text("joint1")
    assert seat.script.read_text() == WORMS


def test_a_script_that_lacks_only_joints_opens_on_its_puppet(browser, folder):
    text = 'puppet worm("worm.png");\nanime("a", 160, 90) { rotate(worm.tail, 1, over: 1s); }\n'
    with serving(folder, text) as studio, browser.new_page() as page:
        troubles = []
        page.on("pageerror", lambda error: troubles.append(error))
        page.goto(studio.address)
        expect(page.locator("#needs")).to_have_text("The script needs tail.", timeout=1000 * PATIENCE)
        expect(page.locator("#picture")).to_have_attribute("width", "100", timeout=1000 * PATIENCE)
        page.mouse.click(*Seat(page, studio).spot(10, 20, width=100))
        page.keyboard.type("tail\n")
        expect(page.locator("#export-open")).to_be_enabled(timeout=1000 * PATIENCE)
        expect(page.locator("#needs")).to_be_hidden()
        assert gaffe.load(studio.script).duration == 1 and not troubles


def test_an_outline_is_drawn_again_marked_where_it_crosses_and_cleared(seat):
    (path := seat.script.with_name("lid.lm")).write_text(
        text := "a,10,10\nb,60,10\nc,60,60\nlid!auto=a,b,c\n"
    )
    seat.open(
        'scenery = "sky.png";\nscenery.regions = "lid.lm";\nanime("a", 160, 90) { move(lid, 1, 1, over: 1s); }\n'
    )
    page, outline = seat.page, seat.page.locator("#outline")
    page.click("nav >> text=Scenery")
    page.click("text=Redraw")
    for corner in [(10, 10), (60, 60), (60, 10), (80, -3)]:
        page.mouse.click(*seat.spot(*corner))
    page.mouse.dblclick(*seat.spot(10, 60))
    expect(outline).to_have_text("a → c → b → p1")
    expect(page.locator("#crossing")).to_be_visible()
    expect(page.locator(".draft.crossed")).to_have_count(1)
    path.write_text(path.read_text().replace("p1", "d"))
    expect(outline).to_have_text("a → c → b → d")
    page.click("#outline-clear")
    expect(outline).to_contain_text("Click the corners")
    assert path.read_text() == text

    for corner in [(10, 10), (60, 10), (60, 60), (10, 60)]:
        page.mouse.click(*seat.spot(*corner))
    expect(outline).to_have_text("a → b → c → p1")
    expect(page.locator("#crossing")).to_be_hidden()
    page.click("text=Replace region")
    until(lambda: "lid!auto=a,b,c,p1" in path.read_text())
    expect(outline).to_contain_text("Click the corners")
    page.mouse.click(*seat.spot(60, 10))
    page.keyboard.press("Delete")
    until(lambda: path.read_text() == "a,10,10\nc,60,60\nlid!auto=a,c,p1\np1,10,60\n")


def test_the_browser_is_given_a_private_file_that_leads_to_the_studio(browser, folder):
    (folder / "film.g").write_text(ROLLING)
    (opener := folder / "opener").write_text(f'#!/bin/sh\necho "$@" > {folder}/given\n')
    opener.chmod(0o755)
    command, environment = [*COMMAND, "studio", folder / "film.g"], os.environ | {"BROWSER": str(opener)}
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as process:
        try:
            address = process.stdout.readline().split()[-1]
            until(lambda: (folder / "given").exists() and (folder / "given").read_text())
            given = (folder / "given").read_text().strip()
            private = Path(given.removeprefix("file://")).parent
            assert address.split("/")[-2] not in given and private.stat().st_mode & 0o077 == 0
            with browser.new_page() as page:
                page.goto(given)
                expect(page.locator("#name")).to_have_text("film.g", timeout=1000 * PATIENCE)
        finally:
            process.terminate()
    assert not private.exists()


def test_drag_a_joint_of_a_skeleton_file(seat):
    text = "skeleton:\n- {name: tail, loc: [10, 20]}  # behind\n- {name: head, parent: tail, loc: [80, 20]}\n"
    (path := seat.script.with_name("worm.yaml")).write_text(text)
    seat.open('puppet worm("worm.png", skeleton: "worm.yaml");\nanime("a", 160, 90) { nop(1s); }\n')
    seat.page.click("nav >> text=Puppets")
    expect(seat.page.locator("#picture")).to_have_attribute("width", "100")
    seat.drag(seat.spot(80, 20, width=100), seat.spot(90, 22, width=100))
    expect(seat.lit_line()).to_contain_text("[90, 22]")
    assert path.read_text() == text.replace("80, 20", "90, 22")


def test_each_slot_is_a_cell_once_there_is_room(seat):
    pan = "pan(0, 0, 160, 90, 0, 0, 160, 90);"
    seat.open(
        f'scenery = "sky.png";\nanime("a", 160, 90) {{ repeat(9000) {{\n  blit("worm.png", 0, 0, 9, 9);\n  {pan}\n}} }}\n'
    )
    page = seat.page
    page.keyboard.press("End")
    seat.shows(4500)
    page.click("text=Zoom in to see each slot")
    for slot, line in [(8997, 3), (8998, 4)]:
        page.click(f"[data-slot='{slot}']")
        expect(seat.lit_line()).to_have_attribute("data-line", str(line))
    assert page.locator(".cell").count() < 60
    page.dblclick("[data-slot='8997']")
    seat.shows(4499)
    page.keyboard.press("Home")
    expect(page.locator("[data-slot='2']")).to_contain_text("pan")


def test_the_pointer_and_keys_reach_a_live_script(seat):
    seat.open(
        """circle ball(8, at: (20, 45), fill: "#ff0000");
on press { set(ball, at: pointer.at); }
on key("left") { set(ball, fill: "#00ff00"); }
anime("a", 160, 90) {}
"""
    )
    seat.page.click("nav >> text=Live")
    seat.page.mouse.click(*seat.spot(120, 30))
    seat.sees(120, 30, RED)
    seat.page.keyboard.press("ArrowLeft")
    seat.sees(120, 30, GREEN)
    seat.script.write_text(seat.script.read_text().replace("#00ff00", "#0000ff"))
    seat.sees(120, 30, BLUE)


def test_the_film_plays_with_its_sound_and_exports(seat):
    with wave.open(str(seat.script.with_name("hum.wav")), "wb") as sound:
        sound.setparams((2, 2, 48000, 0, "NONE", ""))
        sound.writeframes(np.full((48000, 2), 8192, "<i2").tobytes())
    page = seat.page
    page.add_init_script(
        """const start = AudioBufferSourceNode.prototype.start;
        AudioBufferSourceNode.prototype.start = function (...times) {
          window.heard = [1, 2.5].map((second) => this.buffer.getChannelData(0)[second * 48000]);
          start.apply(this, times);
        };"""
    )
    seat.open(ROLLING.replace("nop(1s);", 'play("hum.wav"); nop(1s);'))
    page.keyboard.press("Space")
    until(lambda: page.evaluate("window.heard"))
    assert page.evaluate("heard") == pytest.approx([0, 0.25], abs=1e-3)

    taken = seat.script.with_suffix(".mp4")
    taken.write_text("an earlier film")
    page.click("#export-open")
    page.click("#export-start")
    expect(page.locator("#export-status")).to_contain_text("Wrote ", timeout=1000 * PATIENCE)
    with av.open(str(taken.with_name("film-2.mp4"))) as movie:
        assert (movie.streams.video[0].frames, len(movie.streams.audio)) == (30, 1)
    assert taken.read_text() == "an earlier film"


def test_what_a_script_says_is_shown_as_text(seat):
    markup = "<b id=made>x</b>"
    text = f'param word = "{markup}";\nvar said = "";\nanime("a", 160, 90) {{ set(said, "{markup}"); nop("{markup}" == word ? 1s : 2s); }}\n'
    seat.open(text)
    expect(seat.page.locator(".bar", has_text=markup)).to_be_visible()
    expect(seat.page.locator("#param-word")).to_have_value(markup)
    seat.script.write_text(f'sprite a("{markup}");\n{text}')
    expect(seat.page.locator("#messages")).to_contain_text(f"cannot find `{markup}`")
    assert seat.page.locator("#made").count() == 0
