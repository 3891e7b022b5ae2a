from pathlib import Path

import av

import gaffe
from gaffe._driver.render_plan import plan_render
from gaffe._driver.rendering import Options, target_of
from gaffe._render.job import Listener


def rolling(seconds, more="", size="64, 48"):
    """No two frames are alike."""
    return f"""circle ball(9, at: (32, 24) + (sin(time / 1s), cos(time / 0.7s)) * 14, fill: "red");
        anime("a", {size}) {{ thread() {{ nop({seconds}s); pipe() {{ nop(0s); {more} }} }} }}"""


def render(text, params=None, **chosen):
    """The MP4's bytes, and how many frames came from the cache."""
    options = Options(**chosen)
    plan = plan_render(gaffe.loads(text, ".", params)._production, target_of("a.mp4", options), options)
    plan.write(Listener())
    return Path("a.mp4").read_bytes(), plan.job.stopwatch.reused


def keyframes(path="a.mp4"):
    with av.open(path) as movie:
        return [index for index, frame in enumerate(movie.decode(video=0)) if frame.key_frame]
