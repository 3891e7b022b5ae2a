"""Two Lottie players that share no code with gaffe or with each other, and how far their pictures are off."""

import json
from fractions import Fraction
from functools import cache
from io import BytesIO
from itertools import pairwise
from pathlib import Path

import jsonschema_rs
import lottie_specs
import numpy as np
import thorvg_python as thorvg
from PIL import Image
from scipy.optimize import brentq

EXAMPLES = Path(__file__).parents[2] / "examples"
# What is clear is compared on this colour.
GROUND = (128, 128, 128)


def on_ground(pixels):
    """Straight RGBA as RGB."""
    alpha = pixels[..., 3:] / 255
    return pixels[..., :3] * alpha + np.multiply(GROUND, 1 - alpha)


def thorvg_frames(path, frames):
    data = json.loads(path.read_bytes())
    engine = thorvg.Engine(threads=0)
    canvas, animation = thorvg.SwCanvas(engine), thorvg.LottieAnimation(engine)
    canvas.set_target(data["w"], data["h"], cs=thorvg.Colorspace.ABGR8888)
    picture = animation.get_picture()
    assert picture.load(str(path)) == thorvg.Result.SUCCESS
    canvas.add(picture)
    found = []
    for frame in frames:
        animation.set_frame(frame)
        canvas.update()
        canvas.draw(True)
        canvas.sync()
        pixels = np.array(canvas.get_pillow())
        found.append(pixels[..., :3] + np.multiply(GROUND, 1 - pixels[..., 3:] / 255))
    canvas.destroy()
    engine.term()
    return found


def lottie_web_frames(page, path, frames):
    """`page` has loaded lottie-web."""
    data = json.loads(text := path.read_text())
    page.set_viewport_size({"width": data["w"], "height": data["h"]})
    page.evaluate(
        """async ([text, ground]) => {
          lottie.destroy();
          document.body.style = `margin: 0; height: 100vh; overflow: hidden; background: rgb(${ground})`;
          window.film = lottie.loadAnimation({container: document.body, animationData: JSON.parse(text), autoplay: false});
          await new Promise(done => film.addEventListener("DOMLoaded", done));
          window.failures = [];
          film.addEventListener("error", error => failures.push(String(error.nativeError)));
        }""",
        [text, list(GROUND)],
    )
    found = []
    for frame in frames:
        show = """async frame => {
          film.goToAndStop(frame, true);
          await Promise.all([...document.querySelectorAll("image")].map(each => each.decode().catch(String)));
          return failures;
        }"""
        assert page.evaluate(show, frame) == []
        found.append(np.array(Image.open(BytesIO(page.screenshot())).convert("RGB")))
    return found


def differences(wanted, found):
    """Of each pixel's worst channel: the mean, and the percentage that are over 80."""
    worst = np.abs(wanted - found).max(axis=2)
    return worst.mean(), 100 * (worst > 80).mean()


def exported(made, path, **options):
    """The JSON of a film, which is checked against the specification's schema."""
    made.render(path, **options)
    data = json.loads(path.read_bytes())
    _schema().validate(data)
    return data


@cache
def _schema():
    return jsonschema_rs.validator_for(json.loads(Path(lottie_specs.schema_path()).read_bytes()))


def pictures(data):
    return [asset for asset in data["assets"] if "p" in asset]


def layers(data):
    """Those of all compositions."""
    return [layer for each in (data, *data["assets"]) for layer in each.get("layers", ())]


def assert_like_gaffe(made, frames, found):
    """`frames` count from 0, and may lie between two."""
    for frame, picture in zip(frames, found, strict=True):
        mean, far_off = differences(on_ground(made.at(Fraction(frame) / made.fps)), picture)
        assert mean < 3 and far_off < 0.4, f"frame {frame}"


def value_at(keyed, time):
    """A property's value as the specification defines it."""
    if not keyed["a"]:
        return np.array(keyed["k"], float)
    keys = keyed["k"]
    key, following = next(((a, b) for a, b in pairwise(keys) if time < b["t"]), (keys[-1], None))
    if following is None or key.get("h") or time <= key["t"]:
        return np.array(key["s"], float)

    def along(axis, t):
        return 3 * (1 - t) ** 2 * t * key["o"][axis] + 3 * (1 - t) * t**2 * key["i"][axis] + t**3

    share = (time - key["t"]) / (following["t"] - key["t"])
    progress = along("y", brentq(lambda t: along("x", t) - share, 0, 1))
    return np.add(key["s"], progress * np.subtract(following["s"], key["s"]))
