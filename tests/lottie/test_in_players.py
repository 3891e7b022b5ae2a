"""Other people's players draw what gaffe draws, and the lines of the manual work in them."""

import json
import os
import re
from io import BytesIO
from pathlib import Path
from urllib.request import urlopen

import numpy as np
import pytest
from lottie.lottie_kit import (
    EXAMPLES,
    assert_like_gaffe,
    exported,
    lottie_web_frames,
    pictures,
    thorvg_frames,
)
from PIL import Image
from support import STOCK, film, run

import gaffe

ROOT = Path(__file__).parents[2]
MODULES = ROOT / ".venv-js/node_modules"
IMPORTS = {
    "lottie-web": "/modules/lottie-web/build/player/esm/lottie.min.js",
    "@lottiefiles/dotlottie-web": "/modules/@lottiefiles/dotlottie-web/dist/index.js",
    "pixi.js": "/modules/pixi.js/dist/pixi.min.mjs",
}
KILOBYTES = {"hello": 60, "ball": 100, "title": 400, "arm": 400, "landscape": 900, "puppet": 3000}

# The declarations and members of films that are 320 × 180, and last a second.
FEATURES = {
    "lines": (
        """path a("M 20 80 C 50 0 90 160 130 50 L 150 110", stroke: "teal", stroke_width: 8, trim: time / 1s);
        rect c((30 + time / 1s * 60, 40), corner: 10, at: (250, 40), fill: linear(["red", "#00f4"]), stroke: "black");
        path d("M 180 90 H 300", stroke_width: 6, dash: (12, 14), dash_offset: time / 1s * 30);
        ellipse e((60, 40), at: (260, 130), fill: radial(["white", "navy"], focus: (15, 10)), scale: (cos(time / 0.3s), 1), angle: 20deg);
        text n(str(floor(time / 0.2s)), at: (30, 140), size: 50);
        text t("typing", at: (140, 150), size: 36, reveal: time / 1s);""",
        "nop(1s);",
    ),
    "effects": (
        """background = "#468";
        circle hole(40, at: (50 + time / 1s * 40, 50), visible: false, blur: 6);
        rect a(90, at: (60, 50), fill: "gold", clip: hole);
        rect b(90, at: (100, 80), fill: "tomato", clip: hole, clip_mode: outside, shadow: 6);
        rect c(50, at: (90, 30), fill: "lime", clip: hole, clip_mode: alpha);
        circle m(30, at: (160, 90), fill: "pink", blend: multiply);
        circle s(30, at: (200, 90), fill: "#a40", blend: screen);
        circle added(30, at: (240, 90 + time / 1s * 10), fill: "#a80", blend: add);
        circle dot(3, at: (280, 150), fill: "white", glow: 20);
        group g(at: (40, 150), opacity: 0.5, brightness: 0.5 + time / 1s) {
          circle p(20, fill: "red"); circle q(20, x: 20, fill: "blue"); sprite k("kid.svg", x: 100, scale: 0.4);
        }""",
        "nop(1s);",
    ),
    "pictures": (
        """background = "#468";
        sprite row("star.png", at: (time / 1s * 33.3, 150), tile: x);
        sprite star(["star.png", "star2.png"], at: (60, 60), cel: time / 0.1s, scale: 2, angle: time / 1s, tint: "#8f8");
        sprite kid("kid.svg", at: (200, 60), size: (120, 60), fit: cover);""",
        "nop(1s);",
    ),
    "transitions": (
        "",
        """scene a(background: linear(["red", "blue"])) { circle c(40, at: (100, 90)); nop(1f); }
        scene b(background: "gold", enter: dissolve(8f)) { rect r(60, at: (200, 90), angle: time / 1s); nop(8f); }
        scene c(background: "teal", enter: push(8f)) { circle c(40, at: (100, 90), blur: 4); nop(8f); }
        scene d(background: "pink", enter: wipe(7f, 30deg)) { circle c(40, at: (100, 90)); nop(7f); }""",
    ),
    "lights": (
        'background = "#8ac"; rect r(60, at: (100 + time / 1s * 80, 90), fill: "#c64"); light lamp(90, at: (160, 90), intensity: 1.5);',
        'set(camera, ambient: "#446"); nop(0.7s); hide(lamp); nop(0.3s);',
    ),
    "explainer": (
        """import "gaffe:effects";
        math before("a^2 + b^2", size: 40, at: (160, 40)); math after("\\sqrt{b^2} - a", size: 40, at: (160, 40));
        row steps(gap: 60, at: (60, 130)) { text one("one", size: 30); text two("two ", size: 30) { span s("up", weight: 700); } }
        arrow link(one, two);""",
        'thread(1s) { morph(before, after); appear(one, "write"); to(s, size: 50); }',
    ),
    "order": (
        """rect a(90, at: (130, 90), fill: "red", z: time > 0.3s and time < 0.7s ? 1 : -1); rect b(90, at: (180, 90), fill: "blue");
        emitter spray(circle(6, fill: "teal"), at: (60, 170), rate: 30, life: 0.5s, speed: 180..240, spread: 30deg, gravity: 300);""",
        "nop(1s);",
    ),
}


def lines_for(name):
    """The block of the manual that starts with this name as a comment."""
    page = (ROOT / "docs/guides/web-and-games.md").read_text(encoding="utf-8")
    return re.search(f"```js\n// {name}\n(.*?)```", page, re.DOTALL)[1]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("web")


@pytest.fixture(scope="module")
def open_page(browser, folder):
    """Runs a module in a fresh page, and gives the page when that has ended. All requests are answered here."""
    if not MODULES.is_dir():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("`make players` installs the players")

    def answer(route):
        name = route.request.url.split("/", 3)[3]
        path = MODULES / name.removeprefix("modules/") if name.startswith("modules/") else folder / name
        route.fulfill(path=path) if path.is_file() else route.abort()

    def opened(code, body=""):
        (folder / "index.html").write_text(
            f'<script type="importmap">{json.dumps({"imports": IMPORTS})}</script><body style="margin: 0">{body}'
        )
        (folder / "page.js").write_text(code)
        page = browser.new_page(viewport={"width": 400, "height": 450})
        page.route("**/*", answer)
        page.goto("http://localhost/index.html")
        page.evaluate("import('/page.js').then(() => 0)")
        return page

    return opened


@pytest.fixture(scope="module")
def lottie_web(open_page):
    return open_page('import lottie from "lottie-web"; window.lottie = lottie;')


@pytest.fixture(scope="module", params=[*KILOBYTES, *FEATURES])
def export(request, folder):
    """A name, its film, the Lottie and its JSON, and some frames from all through it."""
    name = request.param
    if name in FEATURES:
        made = film(*FEATURES[name][::-1], (320, 180), STOCK)
    else:
        made = gaffe.load(EXAMPLES / name / f"{name}.g")
    data = exported(made, path := folder / f"{name}.json")
    return name, made, path, data, [int(len(made) * share) for share in (0.2, 0.47, 0.85)]


def test_thorvg_draws_what_gaffe_draws_from_a_small_file(export):
    name, made, path, data, frames = export
    assert_like_gaffe(made, frames, thorvg_frames(path, frames))
    assert (data["w"], data["h"], data["fr"], data["op"]) == (*made.size, made.fps, len(made))
    assert path.stat().st_size < 1000 * KILOBYTES.get(name, 150)
    assert bool(pictures(data)) == (name in ("effects", "pictures", "lights"))


def test_lottie_web_draws_what_gaffe_draws(export, lottie_web):
    _, made, path, _, frames = export
    assert_like_gaffe(made, frames, lottie_web_frames(lottie_web, path, frames))


def screenshot(page):
    return np.array(Image.open(BytesIO(page.screenshot(omit_background=True))).convert("RGBA"))


def test_the_manuals_lines_play_a_scene_by_its_marker(open_page, folder):
    Image.new("RGB", (8, 8), "lime").save(folder / "lime.png")
    scenes = 'scene night(background: "navy") { nop(6f); } scene dawn() { sprite s("lime.png", at: (100, 100), scale: 20); nop(6f); }'
    for name in ("film.json", "film.lottie"):
        film(scenes, "", folder=folder).render(folder / name)
    web = """await new Promise(done => film.addEventListener("DOMLoaded", done));
      film.loop = false;
      film.goToAndPlay("dawn");
      window.segment = [film.firstFrame, film.totalFrames];
      await new Promise(done => film.addEventListener("complete", done));"""
    dot = """await new Promise((done, failed) => { film.addEventListener("load", done); film.addEventListener("loadError", failed); });
      film.setMarker("dawn");
      const {time, start, duration, end} = film.markers().at(-1);
      window.segment = [time ?? start, duration ?? end - start];
      film.setLoop(false);
      await new Promise(done => film.addEventListener("complete", done));"""
    # Left to itself, dotLottie would fetch its engine from the internet.
    local = 'DotLottie.setWasmUrl("/modules/@lottiefiles/dotlottie-web/dist/dotlottie-player.wasm");'
    for code, body in (
        (lines_for("lottie-web") + web, '<div id="film" style="width: 200px; height: 200px"></div>'),
        (local + lines_for("dotLottie") + dot, '<canvas style="width: 200px; height: 200px"></canvas>'),
    ):
        page = open_page(code, body)
        assert page.evaluate("segment") == [6, 6]
        assert screenshot(page)[[5, 100], [5, 100]].tolist() == [[255, 255, 255, 255], [0, 255, 0, 255]]
        page.close()


@pytest.fixture(scope="module")
def hero_sheet(folder):
    result = run(
        EXAMPLES / "hero/hero.g", "--states", "hero", "--atlas", "--fps", "10", "-o", folder / "hero.png"
    )
    assert result.exit_code == 0, result.output
    return json.loads((folder / "hero.json").read_bytes())


PIXI = """import { Application } from "pixi.js";
const app = new Application();
await app.init({width: 400, height: 450, backgroundAlpha: 0, autoStart: false});
document.body.append(app.canvas);
LINES
window.show = (state, frame) => { go(state); hero.gotoAndStop(frame); app.render(); return app.canvas.toDataURL(); };"""
PHASER = """LINES
const game = new Phaser.Game({type: Phaser.CANVAS, width: 400, height: 450, transparent: true, scene: Meadow, audio: {noAudio: true}});
const drawn = () => new Promise(done => game.events.once("postrender", done));
while (!game.scene.scenes[0]?.hero) await drawn();
window.show = async (key, startFrame) => {
  game.scene.scenes[0].hero.play({key, startFrame}).anims.pause();
  await drawn();
  return game.canvas.toDataURL();
};"""


@pytest.mark.parametrize(
    ("engine", "code", "body"),
    [("PixiJS", PIXI, ""), ("Phaser", PHASER, '<script src="/modules/phaser/dist/phaser.min.js"></script>')],
    ids=["PixiJS", "Phaser"],
)
def test_a_game_switches_the_heros_states_with_its_feet_in_place(open_page, hero_sheet, engine, code, body):
    page = open_page(code.replace("LINES", lines_for(engine)), body)
    assert list(hero_sheet["animations"]) == ["resting", "going_right", "going_left", "jumping"]
    soles = {}
    for state, names in hero_sheet["animations"].items():
        for frame in range(0, len(names), 2 if state == "jumping" else 1 + len(names) // 4):
            with urlopen(page.evaluate("([state, frame]) => show(state, frame)", [state, frame])) as shown:
                # The ground's shadow is faint, and so left out.
                rows, columns = np.nonzero(np.array(Image.open(shown).convert("RGBA"))[..., 3] > 200)
            soles.setdefault(state, []).append(rows.max() + 1)
            assert abs(np.median(columns) - 200) < 30, (state, frame)
    page.close()
    # The manual's lines put the sprite at 200, 420. A run leaves the ground a little, and the jump by 110.
    for state, lowest in soles.items():
        assert max(lowest) == pytest.approx(420, abs=3), state
    assert min(soles["resting"]) >= 418 and min(soles["jumping"]) < 420 - 100
