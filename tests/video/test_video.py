"""Videos that are made here, whose frames show their own numbers as eight bars."""

import random
from fractions import Fraction

import av
import numpy as np
import pytest
from pytest import approx
from support import STOCK, WHITE, box_of, errors, film, flat, marked, pixel, probe, script

from gaffe._driver.soundtrack import soundtrack

SIZE, RATE = (64, 32), 48_000
HEAD = 'video v("{}", anchor: top_left{});'


def numbered(number):
    bits = np.repeat([255 * (number >> place & 1) for place in range(8)], 8).astype(np.uint8)
    return np.broadcast_to(bits[None, :, None], (32, 64, 3))


def number_in(picture):
    return sum(int(picture[16, 8 * place + 4, 1] > 127) << place for place in range(8))


def write(
    path,
    pictures,
    codec="libx264",
    times=None,
    pixels="yuv420p",
    sound=None,
    prepare=None,
    matrix=1,
    **options,
):
    """`times` are in milliseconds; without them there are 24 frames a second. `sound` is (start, samples)."""
    tick = Fraction(1, 1000 if times else 24)
    with av.open(str(path), "w", container_options=options.pop("container", {})) as container:
        stream = container.add_stream(codec, rate=24, options={"g": "12", "bf": "2", **options})
        stream.height, stream.width = pictures[0].shape[:2]
        stream.pix_fmt, stream.time_base, stream.codec_context.time_base = pixels, tick, tick
        audio = sound and container.add_stream(
            "libopus" if path.suffix == ".webm" else "aac", rate=RATE, layout="mono"
        )
        if prepare:
            prepare(stream)
        for number, picture in enumerate(pictures):
            frame = av.VideoFrame.from_ndarray(
                np.ascontiguousarray(picture), ("rgb24", "rgba")[picture.shape[2] - 3]
            )
            frame = frame.reformat(
                format=pixels, dst_colorspace=matrix, dst_color_range=stream.codec_context.color_range or 1
            )
            frame.pts, frame.time_base = times[number] if times else number, tick
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
        if sound:
            frame = av.AudioFrame.from_ndarray(sound[1][None].astype(np.float32), "flt", "mono")
            frame.sample_rate, frame.pts, frame.time_base = RATE, round(sound[0] * RATE), Fraction(1, RATE)
            container.mux(audio.encode(frame) + audio.encode(None))
    return path


def counting(path, count=48, **options):
    return write(path, [numbered(n) for n in range(count)], **options)


def shown(path, members="nop(2s);", more="", size=SIZE):
    return film(members, HEAD.format(path.name, more), size, path.parent)


def numbers(made, *times):
    return [number_in(made.at(Fraction(str(time)))) for time in times]


@pytest.mark.parametrize(
    ("name", "codec", "options"),
    [
        ("a.mp4", "libx264", {}),
        ("open.mp4", "libx264", {"x264-params": "open-gop=1:scenecut=0:b-adapt=0"}),
        ("pieces.mp4", "libx264", {"container": {"movflags": "frag_keyframe+empty_moov"}}),
        ("a.mkv", "libx264", {}),
        ("a.mov", "libx265", {"x265-params": "log-level=none:pools=none:keyint=12:scenecut=0"}),
        ("a.ts", "libx264", {}),
        ("a.webm", "libvpx-vp9", {}),
        ("a.avi", "mpeg4", {}),
        ("h.avi", "libx264", {}),
        ("a.mpg", "mpeg2video", {}),
        ("a.h264", "libx264", {}),
    ],
    ids=str,
)
def test_the_right_frame_shows_in_any_order(tmp_path, name, codec, options):
    made = shown(counting(tmp_path / name, codec=codec, **options), "play(v); nop(v.length);")
    order = [*range(48), *range(47, 30, -1), *random.Random(1).sample(range(48), 20)]
    assert len(made) == 48 and [number_in(made.frame(n + 1)) for n in order] == order


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv"])
def test_a_variable_rate_keeps_its_times(tmp_path, name):
    times = [500, 510, 520, 900, 910, 2000, 2001, 2400]
    made = shown(counting(tmp_path / name, 8, times=times), "nop(3s);", ", position: time")
    asked = [0, 0.019, 0.02, 0.399, 0.4, 1.499, 1.5, 1.501, 1.9, 2.9]
    assert numbers(made, *asked) == [0, 1, 2, 2, 3, 4, 5, 6, 7, 7]


@pytest.mark.parametrize(
    ("members", "more", "wanted"),
    [
        ("nop(1s); play(v); nop(3s);", "", [0, 0, 0, 12, 24, 36, 47, 47]),
        ("play(v); nop(4s);", ", from: 1s", [24, 36, 47, 47, 47, 47, 47, 47]),
        ("play(v, from: 0.5s, to: 1.5s, times: forever); nop(4s);", "", [12, 24] * 4),
        (
            "play(v); nop(0.5s); set(v, position: v.position); nop(1s); play(v); nop(2s); play(v); nop(0.5s);",
            "",
            [0, 12, 12, 12, 24, 36, 47, 0],
        ),
        ("cycle(4s) { to(v, position: v.length); }", "", [0, 12, 24, 36, 47, 36, 24, 12]),
    ],
    ids=["late", "trimmed", "looped", "paused", "reversed"],
)
def test_playing(tmp_path, members, more, wanted):
    assert numbers(shown(counting(tmp_path / "a.mp4"), members, more), *np.arange(8) / 2) == wanted


def test_a_render_on_threads_has_the_right_frames_and_sees_a_changed_file(tmp_path):
    head = (
        HEAD.format("a.mp4", ", position: time")
        + 'video w("a.mp4", anchor: top_left, y: 32, position: 5s - time);'
    )
    for first in (0, 100):
        write(tmp_path / "a.mp4", [numbered(first + n) for n in range(121)])
        film("scene one() { nop(1s); } scene two() { nop(4s); }", head, (64, 64), tmp_path).render(
            tmp_path / "out.mp4", jobs=4
        )
        with av.open(str(tmp_path / "out.mp4")) as container:
            frames = [frame.to_ndarray(format="rgb24") for frame in container.decode(video=0)]
        assert [(number_in(each), number_in(each[32:])) for each in frames] == [
            (first + n, first + 120 - n) for n in range(120)
        ]


def test_what_an_editor_has_trimmed_off_stays_out(tmp_path):
    """Frames before 0 stay in the file, since the first that shows is decoded from them."""
    made = shown(
        counting(tmp_path / "a.mp4", times=[40 * (n - 17) for n in range(48)]), more=", position: time"
    )
    assert numbers(made, 0.8, 0.04, 0) == [37, 18, 17] and probe(made, "v.length", 0) == approx(
        1.24, abs=0.01
    )


def test_a_file_that_changes_under_a_film_is_refused(tmp_path):
    made = shown(counting(tmp_path / "a.mp4", 5))
    counting(tmp_path / "a.mp4", 6)
    with pytest.raises(Exception, match="changed while gaffe was using it"):
        made.frame(1)


def clicks(made):
    """The times at which it starts to be loud."""
    track = soundtrack(made._production, Fraction(0), made._production.reel.duration, None)
    loud = np.flatnonzero(np.abs(np.concatenate(list(track.samples))[:, 0]) > 0.2)
    return (loud[np.diff(loud, prepend=-RATE) > RATE // 10] / RATE).tolist()


@pytest.mark.parametrize(
    ("name", "codec"),
    [("a.mp4", "libx264"), ("a.mkv", "libx264"), ("a.ts", "libx264"), ("a.webm", "libvpx-vp9")],
)
@pytest.mark.parametrize(("picture_starts", "sound_starts"), [(0, 0), (0, 0.25), (0.25, 0)])
def test_the_sound_is_in_step(tmp_path, name, codec, picture_starts, sound_starts):
    time = sound_starts + np.arange(2 * RATE) / RATE - picture_starts
    samples = 0.8 * np.sin(8000 * time) * ((time >= 1) & (time < 1.02))
    times = [round(1000 * picture_starts) + 40 * n for n in range(50)]
    path = counting(tmp_path / name, 50, codec=codec, times=times, sound=(sound_starts, samples))
    made = shown(path, "nop(1s); play(v); nop(1s);", ", from: 0.5s")
    assert clicks(made) == approx([1.5], abs=0.003) and numbers(made, 1.49, 1.5) == [24, 25]


@pytest.mark.parametrize(
    ("members", "wanted"),
    [
        ("play(v, times: 2); nop(4s);", [0.5, 1.5, 2.5, 3.5]),
        ("play(v); nop(1s); set(v, position: v.position); nop(1s); play(v); nop(1s);", [0.5, 2.5]),
        ("play(v); nop(1s); remove(v); nop(1s);", [0.5]),
        ("scene a() { play(v); nop(1s); } scene b() { nop(1s); }", [0.5, 1.5]),
    ],
    ids=["looped", "paused", "removed", "cut"],
)
def test_the_sound_follows_the_picture(tmp_path, members, wanted):
    time = np.arange(round(1.8 * RATE)) / RATE
    path = counting(tmp_path / "a.mp4", sound=(0, 0.8 * np.sin(8000 * time) * ((time - 0.5) % 1 < 0.02)))
    assert clicks(shown(path, members)) == approx(wanted, abs=0.003)


@pytest.mark.parametrize(
    ("degrees", "mirrored", "corner"),
    [
        (0, True, (48, 0, 64, 16)),
        (-90, False, (16, 0, 32, 16)),
        (90, False, (0, 48, 16, 64)),
        (180, False, (48, 16, 64, 32)),
    ],
)
def test_it_is_upright(tmp_path, degrees, mirrored, corner):
    """FFmpeg's angles run anticlockwise."""
    picture = flat(64, 32, (255, 255, 255))
    picture[:16, :16] = 0
    path = write(
        tmp_path / "a.mp4",
        [picture],
        prepare=lambda stream: stream.set_display_rotation(degrees, hflip=mirrored),
    )
    assert box_of(shown(path, size=(64, 64)).frame(1), (0, 0, 0, 255), 60) == corner


def test_a_still_video_gets_sharp_as_it_grows(tmp_path):
    made = shown(
        counting(tmp_path / "a.mp4", 2), "to(v, scale: 1, over: 1s); nop(1s);", ", scale: 0.1, position: 1s"
    )
    made.frame(1)
    assert made.at(1)[16, 6:10, 1].tolist() == approx([255, 255, 0, 0], abs=25)


def test_pixels_are_made_square_and_fitted(tmp_path):
    def widen(stream):
        stream.codec_context.sample_aspect_ratio = Fraction(2)

    path = write(tmp_path / "a.mp4", [flat(64, 32, (0, 0, 0))], prepare=widen)
    assert probe(shown(path), "[v.box.x, v.box.y]", 0) == approx([128, 32])
    for fit, box in (("contain", (0, 15, 40, 25)), ("cover", (0, 0, 40, 40))):
        assert (
            box_of(shown(path, more=f", size: 40, fit: {fit}", size=(64, 64)).frame(1), (0, 0, 0, 255)) == box
        )


@pytest.mark.parametrize(
    ("size", "matrix", "tags", "wanted"),
    [
        (SIZE, 1, {"colorspace": 1}, None),
        (SIZE, 5, {"colorspace": 6}, None),
        (SIZE, 1, {"colorspace": 1, "color_range": 2}, None),
        (SIZE, 5, {}, None),
        ((1280, 32), 1, {}, None),
        # CSS Color 4 takes display-p3 (200, 100, 50) to this.
        (SIZE, 1, {"colorspace": 1, "color_primaries": 12, "color_trc": 13}, (215, 93, 31, 255)),
    ],
    ids=["709", "601", "full", "small", "large", "p3"],
)
def test_colours_follow_the_tags(tmp_path, size, matrix, tags, wanted):
    def tag(stream):
        for name, value in tags.items():
            setattr(stream.codec_context, name, value)

    path = write(tmp_path / "a.mp4", [flat(*size, (200, 100, 50))], prepare=tag, matrix=matrix)
    assert pixel(shown(path).frame(1), 9, 9) == approx(wanted or (200, 100, 50, 255), abs=3)


@pytest.mark.parametrize(
    ("name", "codec", "pixels"),
    [("a.webm", "libvpx-vp9", "yuva420p"), ("a.mov", "prores_ks", "yuva444p10le")],
)
def test_alpha_is_kept(tmp_path, name, codec, pixels):
    picture = flat(64, 32, (0, 0, 0, 128))
    picture[:, 32:] = 0
    frame = shown(write(tmp_path / name, [picture] * 2, codec, pixels=pixels, bf="0")).frame(1)
    assert pixel(frame, 9, 9) == approx((127, 127, 127, 255), abs=3) and pixel(frame, 55, 9) == WHITE


@pytest.mark.parametrize(
    ("name", "options"),
    [("a.mp4", {}), ("a.mp4", {"container": {"movflags": "faststart"}}), ("a.mkv", {}), ("a.avi", {})],
    ids=["mp4", "faststart", "mkv", "avi"],
)
def test_a_video_that_is_cut_short_is_refused(tmp_path, name, options):
    path = counting(tmp_path / name, **options)
    path.write_bytes(path.read_bytes()[:-300])
    (error,) = errors(script("nop(1s);", HEAD.format(name, "")), tmp_path)
    assert "is cut short" in error.message and marked(error) == f'"{name}"'


@pytest.mark.parametrize(
    ("data", "more", "words"),
    [
        ((STOCK / "chime.wav").read_bytes(), "", "`a.mp4` has no picture"),
        (b"", "", "is empty"),
        (b"<html>Not found</html>", "", "not a video file"),
        ((STOCK / "clip.mp4").read_bytes(), ", from: 9s", "lasts only 1s"),
    ],
    ids=["sound", "empty", "page", "from"],
)
def test_slips(tmp_path, data, more, words):
    (tmp_path / "a.mp4").write_bytes(data)
    (error,) = errors(script("nop(1s);", HEAD.format("a.mp4", more)), tmp_path)
    assert words in error.message
