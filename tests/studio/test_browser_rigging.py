"""The Scenery and Puppets tabs in headless Chromium. Every script here is 160 × 90."""

import re
import shutil

import numpy as np
import pytest
from playwright.sync_api import expect
from studio.client import photo, serving
from studio.seat import BLUE, GREEN, PATIENCE, RED, WHITE, Seat, until
from support import STOCK, probe

import gaffe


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

    page.click("#pose")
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


def test_a_rename_follows_its_uses_and_one_that_would_clash_is_refused(seat):
    page = open_puppets(
        seat, text := "let pet = worm;\n" + WORMS.replace("nop(", "hide(pet.head); hide(head); nop(")
    )
    page.click("#joints >> text=head")
    page.fill("#joint-name", "pet")
    page.keyboard.press("Enter")
    expect(page.locator("#toast.refusal")).to_contain_text("`pet` already means something")
    expect(page.locator("#joint-name")).to_have_value("head")
    page.fill("#joint-name", "nose")
    page.keyboard.press("Enter")
    until(lambda: seat.script.read_text() == text.replace("head", "nose"))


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


def test_drag_a_joint_of_a_skeleton_file(seat):
    text = "skeleton:\n- {name: tail, loc: [10, 20]}  # behind\n- {name: head, parent: tail, loc: [80, 20]}\n"
    (path := seat.script.with_name("worm.yaml")).write_text(text)
    seat.open('puppet worm("worm.png", skeleton: "worm.yaml");\nanime("a", 160, 90) { nop(1s); }\n')
    seat.page.click("nav >> text=Puppets")
    expect(seat.page.locator("#picture")).to_have_attribute("width", "100")
    seat.drag(seat.spot(80, 20, width=100), seat.spot(90, 22, width=100))
    expect(seat.lit_line()).to_contain_text("[90, 22]")
    assert path.read_text() == text.replace("80, 20", "90, 22")


def test_a_dropped_photo_becomes_a_puppet_to_correct_and_try(seat):
    seat.open(text := 'fps = 10;\nanime("a", 160, 90) { nop(1s); }\n')
    page, patiently = seat.page, {"timeout": 1000 * PATIENCE}
    seat.drop("huge.png", 50_000_001, *seat.spot(40, 50))
    expect(page.locator("#toast.refusal")).to_contain_text("at most 50 MB")
    seat.drop("Mia.png", photo(), *seat.spot(40, 50))
    expect(page.locator("#joints")).to_contain_text("left_hand", **patiently)
    declaration = 'puppet mia("Mia.png", skeleton: auto, height: 54, at: (40, 77));\n'
    assert seat.script.read_text() == text.replace("anime", declaration + "anime")
    assert seat.script.with_name("Mia.png").read_bytes() == photo()

    for name, to, written in [
        ("left_hand", (262, 200), "joint left_hand(262, 200);"),
        ("eye", (127, 68), "eyes: [(127, 68), "),
        ("mouth", (164, 110), "mouth: (164, 110));"),
    ]:
        seat.drag(seat.handle(name), seat.spot(*to, width=300))
        expect(page.locator("#source")).to_contain_text(written, **patiently)
    corrected = seat.script.read_text()

    page.click("#motions >> text=jump")
    page.click("#moods >> text=happy")
    expect(page.locator("#copied-text")).to_have_text('feel(mia, "happy"); jump(mia);', **patiently)
    top_of_shirt = """(canvas) => {
      const {data} = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
      return data.findIndex((red, i) => i % 4 == 0 && red > 200 && data[i + 1] < 60) / data.length;
    }"""
    heights = []
    until(lambda: heights.append(page.locator("#picture").evaluate(top_of_shirt)) or np.ptp(heights) > 0.1)
    page.keyboard.press("Escape")
    expect(page.locator("circle.feature")).to_have_count(3)
    assert seat.script.read_text() == corrected and min(heights) > 0


def test_a_pose_is_dragged_by_hand_and_foot_and_its_text_gives_that_pose(seat):
    for name in ("kid.svg", "kid.yaml"):
        shutil.copy(STOCK / name, seat.script.parent)
    seat.open(
        text
        := 'puppet kid("kid.svg", skeleton: "kid.yaml", pivot: (0, 0));\nanime("a", 160, 90) { nop(1s); }\n'
    )
    page = seat.page
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.click("nav >> text=Puppets")
    expect(page.locator("#picture")).to_have_attribute("height", "1600")
    goals = {"left_hand": (90, 35), "right_foot": (38, 130)}
    spots = {name: seat.spot(*goal, width=120) for name, goal in goals.items()}
    page.click("#pose")
    for name, spot in spots.items():
        seat.drag(seat.handle(name), spot)
    posed = page.text_content("#copied-text")
    page.mouse.move(*seat.handle("right_hand"))
    page.mouse.down()
    page.mouse.move(*spots["right_foot"])
    expect(page.locator("#copied-text")).to_contain_text("right_elbow")
    page.keyboard.press("Escape")
    page.mouse.up()

    page.click("#copy")
    expect(page.locator("#toast")).to_have_text("Copied")
    assert page.evaluate("navigator.clipboard.readText()") == posed and seat.script.read_text() == text
    assert re.findall(r"kid\.(\w+)", posed) == ["left_shoulder", "left_elbow", "right_hip", "right_knee"]
    made = gaffe.loads(text.replace("nop(", posed + "nop("), seat.script.parent)
    for name, goal in goals.items():
        assert [probe(made, f"kid.{name}.world.{axis}", 1) for axis in "xy"] == pytest.approx(goal, abs=1)
