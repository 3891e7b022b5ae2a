"""The films in MoviePy and Manim, run in their environment: `python -m benchmarks.peers NAME FRAMES`."""

from __future__ import annotations

import math
import sys
from itertools import pairwise

import numpy as np
from PIL import Image

from benchmarks.scenes import FIGURES, FPS, FRAMES, SALES, SIZE, TITLE, polygon, scattered

SECONDS = FRAMES / FPS


def _write(clip, frames: int) -> None:
    clip = clip.with_duration(frames / FPS)
    clip.write_videofile(
        "peer.mp4", FPS, "libx264", preset="veryfast", ffmpeg_params=["-crf", "20"], logger=None
    )


def moviepy_pan(frames: int) -> None:
    """MoviePy's own `cropped` takes whole pixels; a smooth pan is a Pillow resample in `transform`."""
    from moviepy import ImageClip

    scenery = Image.open("scenery.png")

    def view(_, time: float) -> np.ndarray:
        x, y = 1900 * time / SECONDS, 1000 * time / SECONDS
        return np.asarray(scenery.resize(SIZE, Image.Resampling.BILINEAR, (x, y, x + SIZE[0], y + SIZE[1])))

    _write(ImageClip(np.asarray(scenery)).transform(view), frames)


def moviepy_whole_pixel_pan(frames: int) -> None:
    """The least that MoviePy can be asked to do: it only slices an array, and the pan judders."""
    from moviepy import ImageClip

    def view(get_frame, time: float) -> np.ndarray:
        x, y = int(1900 * time / SECONDS), int(1000 * time / SECONDS)
        return get_frame(time)[y : y + SIZE[1], x : x + SIZE[0]]

    _write(ImageClip("scenery.png").transform(view), frames)


def moviepy_default_pan(frames: int, bg_color: tuple[int, int, int] | None = None) -> None:
    """The plain way to move a picture: `with_position` in a CompositeVideoClip, by whole pixels."""
    from moviepy import CompositeVideoClip, ImageClip

    scenery = ImageClip("scenery.png").with_position(
        lambda time: (-1900 * time / SECONDS, -1000 * time / SECONDS)
    )
    _write(CompositeVideoClip([scenery], size=SIZE, bg_color=bg_color), frames)


def moviepy_opaque_pan(frames: int) -> None:
    """The same with a background colour, which spares MoviePy a mask."""
    moviepy_default_pan(frames, (0, 0, 0))


def moviepy_sprites(frames: int) -> None:
    from moviepy import CompositeVideoClip, ImageClip

    sprite, clips = ImageClip("sprite.png"), []
    for i, (x, y) in enumerate(scattered(200)):
        grown = sprite.resized(lambda t, i=i: 1 + 0.2 * math.sin(2 * t + i))
        turned = grown.rotated(lambda t, i=i: -math.degrees(t + i), resample="bilinear", expand=True)
        clips.append(
            turned.with_position(
                lambda t, i=i, x=x, y=y: (x + 90 * math.sin(t + i) - 80, y + 90 * math.cos(t + i) - 80)
            )
        )
    _write(CompositeVideoClip(clips, size=SIZE, bg_color=(255, 255, 255)), frames)


def manim_shapes(frames: int) -> None:
    import manim

    unit = 8 / SIZE[1]

    def place(x: float, y: float) -> np.ndarray:
        return np.array([x - SIZE[0] / 2, SIZE[1] / 2 - y, 0]) * unit

    class Shapes(manim.Scene):
        def construct(self) -> None:
            self.camera.background_color = manim.WHITE
            paint = {
                "fill_color": manim.GOLD,
                "fill_opacity": 1,
                "stroke_color": manim.BLACK,
                "stroke_width": 3,
            }
            shapes = [
                (manim.Circle(30 * unit, **paint) if i % 2 else manim.Square(60 * unit, **paint)).move_to(
                    place(x, y)
                )
                for i, (x, y) in enumerate(scattered(300))
            ]
            self.add(*shapes, manim.Text("Three hundred shapes", color=manim.BLACK, font_size=64))
            share = frames / FRAMES
            moves = [
                each.animate.shift(np.array([200, -100, 0]) * unit * share).rotate(-share) for each in shapes
            ]
            self.play(*moves, run_time=frames / FPS, rate_func=manim.linear)

    _render(Shapes)


def manim_pan(frames: int) -> None:
    import manim

    class Pan(manim.Scene):
        def construct(self) -> None:
            unit, scenery = 8 / SIZE[1], manim.ImageMobject("scenery.png")
            scenery.set_resampling_algorithm(Image.Resampling.BILINEAR)
            self.add(scenery.scale_to_fit_height(16).to_corner(manim.UL, buff=0))
            way = np.array([-1900, 1000, 0]) * unit * frames / FRAMES
            self.play(scenery.animate.shift(way), run_time=frames / FPS, rate_func=manim.linear)

    _render(Pan)


def manim_explainer(frames: int) -> None:
    """All its text is set by Pango, so Manim is spared its runs of TeX."""
    import manim

    unit, share = 8 / SIZE[1], frames / FRAMES

    def figure(given: str | tuple[int, float]) -> manim.VMobject:
        if isinstance(given, str):
            made = manim.Text(given, font_size=80)
        else:
            made = manim.Polygon(*([x * unit, -y * unit, 0] for x, y in polygon(*given)))
        return made.set_fill(manim.RED, 1).set_stroke(width=0).move_to([540 * unit, -80 * unit, 0])

    class Explainer(manim.Scene):
        def construct(self) -> None:
            self.camera.background_color = manim.WHITE
            axis = {"label_constructor": manim.Text, "color": manim.BLACK, "font_size": 20}
            manim.Text.set_default(color=manim.BLACK)
            chart = manim.BarChart(
                list(SALES.values()),
                list(SALES),
                [0, 150, 50],
                900 * unit,
                620 * unit,
                x_axis_config=axis,
                y_axis_config=axis,
            ).move_to([-360 * unit, -80 * unit, 0])
            chart.y_axis.set_color(manim.BLACK)
            numbers = chart.get_bar_labels(manim.BLACK, 20, label_constructor=manim.Text)
            title, figures = manim.Text(TITLE, font_size=54).shift(manim.UP * 3), list(map(figure, FIGURES))
            self.add(chart.x_axis, chart.y_axis, figures[0])
            letters = (manim.FadeIn(letter, shift=manim.UP * 0.3) for letter in title)
            self.play(manim.LaggedStart(*letters), run_time=2.5 * share)
            bars = (manim.GrowFromEdge(bar, manim.DOWN) for bar in chart.bars)
            self.play(manim.LaggedStart(*bars), manim.FadeIn(numbers), run_time=2.5 * share)
            for first, last in pairwise(figures):
                self.play(manim.ReplacementTransform(first, last), run_time=0.5 * share)

    _render(Explainer)


def _render(scene) -> None:
    """Manim's own encoder settings cannot be changed."""
    import manim

    settings = {"pixel_width": SIZE[0], "pixel_height": SIZE[1], "frame_rate": FPS, "disable_caching": True}
    with manim.tempconfig(settings | {"verbosity": "ERROR", "progress_bar": "none"}):
        scene().render()


if __name__ == "__main__":
    globals()[sys.argv[1]](int(sys.argv[2]))
