"""The Film and Live tabs in headless Chromium. Every script here is 160 × 90."""

import os
import subprocess
import wave
from pathlib import Path

import av
import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect
from studio.client import serving
from studio.seat import BLUE, GREEN, PATIENCE, RED, WHITE, Seat, until
from support import COMMAND

ROLLING = """fps = 10;
param shade = "#ff0000";
circle ball(8, at: (20, 45), fill: shade);  # it rolls
anime("a", 160, 90) {
  move(ball, 100, 0, over: 2s);
  nop(1s);
}
"""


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


def write_sound(seat, name, samples):
    with wave.open(str(seat.script.with_name(name)), "wb") as sound:
        sound.setparams((1, 2, 48000, 0, "NONE", ""))
        sound.writeframes((samples * 32768).astype("<i2").tobytes())


def test_the_film_plays_with_its_sound_and_exports(seat):
    write_sound(seat, "hum.wav", np.full(48000, 0.25))
    page = seat.page
    page.add_init_script(
        """const start = AudioBufferSourceNode.prototype.start;
        AudioBufferSourceNode.prototype.start = function (...times) {
          window.heard = [1, 2.5].map((second) => this.buffer.getChannelData(0)[second * 48000]);
          start.apply(this, times);
        };"""
    )
    seat.open("shot.from = 11;\n" + ROLLING.replace("nop(1s);", 'play("hum.wav"); nop(1s);'))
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


def test_a_click_agrees_with_the_picture(seat):
    seat.open(
        """fps = 10; anime("a", 160, 90) {
  scene one(background: "#00ff00") { nop(1s); }
  scene two(enter: wipe(1s), background: "#0000ff") {
    rect pen(30, at: (20, 20), visible: false); flock birds(rect(12), count: 1, at: (20, 20), bounds: pen, speed: 1);
    circle window(6, at: (60, 20), visible: false);
    rect lid(30, at: (60, 20), clip: window);
    text word("i     i", size: 20, at: (40, 70));
    text hopping("i     i", size: 20, at: (40, 47)); to(hopping.letters[0], y: 1, over: 1s);
  }
}
"""
    )
    seat.page.fill("#frame", "16")
    seat.page.keyboard.press("Enter")
    seat.shows(16)
    for x, y, line in [(20, 20, 4), (60, 20, 6), (72, 20, 3), (40, 70, 7), (120, 45, 2), (40, 47, 8)]:
        seat.page.mouse.click(*seat.spot(x, y))
        expect(seat.lit_line()).to_have_attribute("data-line", str(line))


def test_a_double_click_on_a_bar_lands_in_it(seat):
    seat.open(
        'fps = 10;\nanime("a", 160, 90) {\n  scene one() { nop(1.02s); }\n  scene two(background: "#0000ff") { nop(1s); }\n}\n'
    )
    seat.page.dblclick(".bar.scene >> text=two")
    seat.shows(12)
    assert seat.color(5, 5) == BLUE


def test_a_drag_is_cancelled_or_refused_with_the_operation_that_places_the_node(seat):
    seat.open(text := ROLLING.replace("move(ball, 100, 0,", "to(ball, at: (120, 45),"))
    page = seat.page
    page.mouse.move(*seat.spot(20, 45))
    page.mouse.down()
    page.mouse.move(*seat.spot(50, 25))
    expect(page.locator(".dragged")).to_have_count(1)
    page.keyboard.press("Escape")
    expect(page.locator(".dragged")).to_have_count(0)
    page.mouse.up()
    seat.drag(seat.spot(20, 45), seat.spot(20, 95))
    page.keyboard.press("End")
    seat.shows(30)
    # Edits go out in turn, so neither of those is still on its way once this one is refused.
    seat.drag(seat.spot(120, 45), seat.spot(90, 25))
    expect(page.locator("#toast.refusal")).to_contain_text("film.g:5 puts `ball` here")
    expect(seat.lit_line()).to_have_attribute("data-line", "5")
    assert seat.script.read_text() == text


def test_a_fault_while_the_film_plays_stops_it_and_stays_until_a_save(seat):
    seat.open(
        text := 'fps = 10;\ncircle c(3, x: [1, 2][floor(time / 0.1s)]);\nanime("a", 160, 90) { nop(30s); }\n'
    )
    page = seat.page
    page.keyboard.press("Space")
    expect(page.locator("#source > .faulty")).to_have_attribute("data-line", "2")
    expect(page.locator("#play")).to_have_attribute("aria-pressed", "false")
    for key, frame in [("Home", 1), (".", 2)]:
        page.keyboard.press(key)
        seat.shows(frame)
    expect(page.locator("#messages")).to_contain_text("film.g:2")
    seat.script.write_text(text.replace("0.1s", "20s"))
    expect(page.locator("#messages, #source > .faulty")).to_have_text([""])


GAME = """circle ball(8, at: (20, 45), fill: "#ff0000");
var n = 0;
on press { set(ball, at: pointer.at); }
on key("a") { set(n, 5); set(ball, fill: ["#00ff00"][n]); }
circle lamp(8, at: (140, 80), fill: "#0000ff", visible: pressed("a")) {
  state dark() { nop(1s); }
  state lit(while: pressed("a")) { nop(1s); }
}
anime("a", 160, 90) {}
"""


def test_a_live_fault_stays_and_its_mend_keeps_the_games_place(seat):
    seat.open(GAME)
    page = seat.page
    page.click("nav >> text=Live")
    page.mouse.click(*seat.spot(120, 30))
    seat.sees(120, 30, RED)
    page.keyboard.down("a")
    expect(page.locator("#source > .faulty")).to_have_attribute("data-line", "4")
    page.keyboard.up("a")
    page.click("nav >> text=Film")
    seat.sees(20, 45, RED)
    expect(page.locator("#messages")).to_contain_text("film.g:4")
    page.click("nav >> text=Live")
    # The first mend is wrong too.
    seat.script.write_text(GAME.replace("set(n, 5)", "set(n, 77)"))
    expect(page.locator("#messages")).to_contain_text("77")
    seat.script.write_text(GAME.replace("set(n, 5)", "set(n, 0)"))
    seat.sees(120, 30, GREEN)
    seat.sees(140, 80, WHITE)
    expect(page.locator("#messages")).to_be_empty()
    page.keyboard.down("a")
    expect(page.locator("#live-states")).to_have_text("lamplit")


def test_each_page_has_its_own_show_which_outlasts_leaving_it_by_keyboard(seat, browser, studio):
    seat.open(GAME)
    page = seat.page
    page.keyboard.press("2")
    page.mouse.click(*seat.spot(120, 30))
    seat.sees(120, 30, RED)
    for key in ["1", "Escape"]:
        expect(page.locator("body")).to_have_attribute("data-tool", "live")
        page.keyboard.press(key)
    page.keyboard.press("1")
    seat.sees(20, 45, RED)
    with browser.new_page() as second:
        other = Seat(second, studio)
        second.goto(studio.address)
        second.click("nav >> text=Live")
        expect(second.locator("#live-time")).not_to_be_empty()
        assert other.color(120, 30) == WHITE
        second.mouse.click(*other.spot(60, 70))
        other.sees(60, 70, RED)
    page.keyboard.press("2")
    seat.sees(120, 30, RED)
    page.click("#live-restart")
    seat.sees(20, 45, RED)


def test_a_replay_that_runs_out_of_time_says_so_and_holds_no_key(seat, studio):
    seat.open(text := GAME.replace("set(n, 5)", "set(n, 0)"))
    page = seat.page
    with page.expect_request("**/api/live") as sent:
        page.click("nav >> text=Live")
    page.keyboard.down("a")
    seat.sees(140, 80, BLUE)
    page.click("#live-pause")
    hurry = """async (fields) => { for (let i = 0; i < 30; i++) await fetch("api/live", {method: "POST", body: JSON.stringify(fields)}); }"""
    page.evaluate(hurry, sent.value.post_data_json | {"seconds": 1, "events": []})
    busy = "actor busy() { pipe(times: forever) { nop(2ms); } }\nfor i in 0..100 { busy b(); }\n"
    seat.script.write_text(busy + text)
    expect(page.locator("#toast")).to_contain_text("took too long", timeout=1000 * PATIENCE)
    seat.sees(140, 80, WHITE)


def test_the_playhead_and_the_range_keep_their_times_and_params_follow_a_save(seat):
    seat.open(text := 'param word = "hi";\n' + ROLLING + "# end\n")
    page = seat.page
    for key in ["Shift+ArrowRight", "i", "Shift+ArrowRight", "ArrowLeft", "o", "Home"]:
        page.keyboard.press(key)
    expect(page.locator("#range")).to_have_text("11\N{EN DASH}20 ×")
    page.focus("#param-shade")
    seat.script.write_text(text.replace("fps = 10", "fps = 25").replace("#ff0000", "#0000ff"))
    expect(page.locator("#range")).to_have_text("26\N{EN DASH}50 ×")
    seat.shows(26)
    expect(page.locator("#param-shade")).to_have_value("#0000ff")
    with page.expect_response("**/api/params") as answer:
        page.fill("#param-word", "")
        page.keyboard.press("Enter")
    assert [each["value"] for each in answer.value.json()["film"]["params"]] == ["", None]
    page.click("[aria-label='Reset word']")
    expect(page.locator("#param-word")).to_have_value("hi")
    expect(page.locator("input.changed")).to_have_count(0)


def test_while_an_error_stands_the_panel_shows_the_saved_text(seat):
    seat.open(ROLLING)
    seat.script.write_text(broken := "# newer\n" + ROLLING.replace("move(ball", "move(bal"))
    expect(seat.page.locator("#source > .faulty")).to_have_attribute("data-line", "6")
    seat.page.mouse.click(*seat.spot(20, 45))
    expect(seat.lit_line()).to_have_attribute("data-line", "3")
    assert seat.page.locator("#source > div").all_text_contents() == broken.splitlines()


def test_nothing_throws_on_a_script_that_is_broken_from_the_start(browser, folder):
    with serving(folder, "anime(") as studio, browser.new_page() as page:
        troubles = []
        page.on("pageerror", lambda error: troubles.append(error))
        page.goto(studio.address)
        expect(page.locator("#messages")).to_contain_text("film.g:1", timeout=1000 * PATIENCE)
        for key in " ,.iox[]lkm+-0fb2341":
            page.keyboard.press(key)
        middles = "(all) => all.map((each) => each.getBoundingClientRect()).filter((box) => box.width).map((box) => [box.x + box.width / 2, box.y + box.height / 2])"
        for middle in page.locator("button, #ruler, #overlay").evaluate_all(middles):
            page.mouse.click(*middle)
        studio.script.write_text(ROLLING)
        page.keyboard.press("Escape")
        Seat(page, studio).shows(1)
        assert not troubles


def test_every_control_is_within_reach_in_a_narrow_window(seat):
    page = seat.page
    page.set_viewport_size({"width": 480, "height": 700})
    seat.open('scenery = "sky.png";\npuppet worm("worm.png") { joint tail(9, 20); }\n' + ROLLING)
    covered = """(all) => all.filter((each) => each.checkVisibility()).filter((each) => {
      each.scrollIntoView({block: "center"});
      const {left, right, top, bottom} = each.getBoundingClientRect();
      const isOnTop = each.contains(document.elementFromPoint((left + right) / 2, (top + bottom) / 2));
      return !isOnTop || left < 0 || right > 480 || document.body.scrollLeft || scrollX;
    }).map((each) => each.outerHTML)"""
    for tab in ["Live", "Scenery", "Puppets", "Film"]:
        page.click(f"nav >> text={tab}")
        assert page.locator("button, select, input").evaluate_all(covered) == []
        assert page.locator("#viewer").bounding_box()["height"] >= 200
    page.click("#export-open")
    assert page.locator("#export :is(button, select, input)").evaluate_all(covered) == []


def test_the_preview_and_its_export_take_another_shape(seat):
    seat.open('circle ball(8, at: frame.center, fill: "#ff0000");\nanime("a", 160, 90) { nop(1s); }\n')
    page = seat.page
    for shape, size in [("1:1", (90, 90)), ("16:9", (160, 90)), ("9:16", (90, 160))]:
        page.select_option("#shape", shape)
        until(lambda: page.locator("#picture").evaluate("(it) => [it.width, it.height]") == list(size))  # noqa: B023
        assert seat.color(size[0] // 2, size[1] // 2) == RED
    page.click("#export-open")
    page.select_option("#ending", "png")
    page.click("#export-start")
    expect(page.locator("#export-status")).to_contain_text("film.png", timeout=1000 * PATIENCE)
    with Image.open(seat.script.with_suffix(".png")) as still:
        assert (still.size, list(still.getpixel((45, 80))[:3])) == ((90, 160), RED)
    page.select_option("#shape", "")
    expect(page.locator("#about")).to_contain_text("160 × 90")


def test_the_picture_keeps_step_with_what_is_heard(seat):
    """The speaker's clock is the test's, and its sound comes out 0.3 s late, as over a radio link."""
    write_sound(seat, "hum.wav", np.full(48000, 0.25))
    page = seat.page
    page.add_init_script(
        """window.audioTime = 50;
        Object.defineProperty(BaseAudioContext.prototype, "currentTime", {get: () => audioTime});
        Object.defineProperty(BaseAudioContext.prototype, "state", {get: () => "running"});
        Object.defineProperty(AudioContext.prototype, "outputLatency", {get: () => 0.3});
        AudioBufferSourceNode.prototype.stop = () => {};
        AudioBufferSourceNode.prototype.start = function (when, offset) {
          window.humsAt = when - offset + this.buffer.getChannelData(0).findIndex((sample) => sample > 0.1) / 48000;
        };"""
    )
    seat.open(ROLLING.replace("nop(1s);", 'play("hum.wav"); set(ball, fill: "#00ff00"); nop(1s);'))
    page.keyboard.press("Shift+ArrowRight")
    page.keyboard.press("Space")
    until(lambda: page.evaluate("window.humsAt"))
    for late, frame, color in [(-0.02, 20, RED), (0.02, 21, GREEN)]:
        page.evaluate(f"audioTime = humsAt + 0.3 + {late}")
        seat.shows(frame)
        page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
        assert (page.input_value("#frame"), seat.color(118, 45)) == (str(frame), color)


def test_the_sheet_has_words_over_their_waveform_the_shots_and_the_active_state(seat):
    # It is loud from 0.5 s to 1 s, and half as loud from 1.5 s to its end at 2 s.
    write_sound(seat, "line.wav", np.repeat([0, 0.8, 0, 0.4], 24000) * np.sin(np.arange(96000) / 20))
    seat.open(
        """fps = 10; voice al();
circle ball(8, at: (20, 45)) { state resting() { nop(1s); } state rolling() { move(ball, 9, 0, over: 1s); } }
anime("a", 160, 90) {
  view(ball, "wide"); nop(1s);
  say(al, "line.wav", caption: "Good day");
  view(ball, "close"); go(rolling); nop(1s);
}
"""
    )
    page = seat.page
    expect(page.locator(".bar.shot")).to_have_text(["wide: ball", "close: ball"])
    expect(page.locator(".bar.active")).to_have_text(["wide: ball", "resting"])
    ruler = page.locator("#ruler").bounding_box()

    def stretch(selector):
        box = page.locator(selector).bounding_box()
        return [4 * (x - ruler["x"]) / ruler["width"] for x in (box["x"], box["x"] + box["width"])]

    assert stretch(".bar.state:has-text('rolling')") == pytest.approx([3, 4], abs=0.02)
    # Words with no known times share the line by their lengths, each with a space.
    assert stretch(".lines .words >> text=day") == pytest.approx([1 + 2 * 5 / 9, 3], abs=0.02)
    assert stretch(".lines svg") == pytest.approx([1, 3], abs=0.02)
    tops = [-int(each.split(",")[1]) for each in page.get_attribute(".lines polygon", "points").split()]
    assert [tops[len(tops) * n // 16] for n in (1, 3, 5, 7)] == pytest.approx([0, 100, 0, 50], abs=6)
    page.dblclick(".bar.shot >> text=close")
    expect(page.locator(".bar.active")).to_have_text(["close: ball", "rolling"])
    expect(seat.lit_line()).to_have_attribute("data-line", "6")
