import errno
import random
import shutil
import subprocess
import time
from pathlib import Path

import av
import fontpkg_noto_sans
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from render.decoding import movie_frames
from render.fake_reels import counting, job_of, noise, write
from speed.speed_kit import keyframes, render, rolling
from support import COMMAND, STOCK, flat, run, save, wait_until

import gaffe
from gaffe._render import segments as cutting
from gaffe._render.job import Listener

FONTS = sorted(Path(fontpkg_noto_sans.__file__).parent.rglob("*.ttf"))[:2]


def test_a_second_render_is_all_from_the_cache_and_the_same(segments):
    uncached, _ = render(rolling(7), cache=False)
    assert not segments.exists()
    assert render(rolling(7)) == (uncached, 0)
    assert render(rolling(7)) == (uncached, 168)
    assert render(rolling(7), cache=False) == (uncached, 0)
    assert keyframes() == [0, 48, 96, 144]


def test_an_edit_costs_only_its_segment():
    render(rolling(10))
    edited = rolling(10, "nop(4.5s); cycle(0.5s) { to(ball, opacity: 0.2); }")
    assert render(edited) == (render(edited, cache=False)[0], 240 - 48)


def test_scenes_that_move_in_time_are_reused():
    text = """param lead = 1s;
        anime("a", 64, 48) {
          scene a(background: "gold") { nop(lead); }
          scene b(enter: dissolve(0.3s)) {
            rect r(20, at: (time / 1s * 13.7, 20), angle: time / 1s, fill: "blue", shadow: (2, 2));
            circle c(5, at: (9, 9), fill: "red");
            thread(3s) { move(c, 31, 17); to(c, radius: 8, fill: "teal", opacity: 0.4); }
          }
          scene c() { text t("Hi", at: (30, 20), size: 20); rotate(t, 2, over: 1s); }
        }"""
    render(text)
    assert keyframes() == [0, 24, 72, 96]
    shifted, reused = render(text, {"lead": 37 + 7 / 24})
    assert reused >= 96
    assert shifted == render(text, {"lead": 37 + 7 / 24}, cache=False)[0]


def test_a_shot_starts_a_segment():
    Path("b.g").write_text(rolling(3))
    text = 'param lead = 0.5s; anime("a", 64, 48) { nop(lead); shot("b.g"); }'
    render(text)
    assert render(text, {"lead": 1.25})[1] == 72


def test_rounding_does_not_change_what_is_seen():
    render(rolling(3), crf=0)
    film = gaffe.loads(rolling(3))
    with av.open("a.mp4") as movie:
        for number, frame in enumerate(movie.decode(video=0), 1):
            luma = 16 + film.frame(number)[..., :3] @ (0.2126, 0.7152, 0.0722) * 219 / 255
            assert np.abs(frame.to_ndarray()[:48] - luma).max() < 1.5
    assert number == 72


@pytest.mark.parametrize("preset", ["ultrafast", "veryfast", "slow"])
@pytest.mark.parametrize("count", [8, 9])
def test_segments_of_one_or_two_frames_join(monkeypatch, preset, count):
    monkeypatch.setattr(cutting, "_MOST_BYTES", 0)
    write(job_of(lambda index: counting(10 * index), count, preset=preset, crf=5), "a.mp4")
    assert keyframes() == list(range(0, count, 2))
    greys = [frame[0, 0, 0] for frame in movie_frames(Path("a.mp4"))]
    assert np.allclose(greys, 20 * np.arange(count), atol=3)
    with av.open("a.mp4") as movie:
        assert [frame.time for frame in movie.decode(video=0)] == pytest.approx(np.arange(count) / 24)


def test_the_bytes_do_not_depend_on_jobs():
    assert len({render(rolling(9), jobs=jobs, cache=False)[0] for jobs in (1, 2, 12)}) == 1


def test_only_a_few_segments_are_laid_up_ahead_of_the_file():
    job = job_of(counting, 600, jobs=2, cache=False)
    leads = []

    class Watcher(Listener):
        def progress(self, done, total):
            leads.append(max(job.reel.asked, default=0) - done / 24)

    write(job, "a.mp4", listener=Watcher())
    assert max(leads) < 8


CHOICES = {
    "word": ["Hi", "Ho"],
    "reach": [20, 20.01, 35],
    "lead": [0.5, 0.51, 1],
    "shade": [0, 1, 200],
    "font": FONTS,
    "order": [1, -1],
    "volume": [1, 0.5],
    "crf": [20, 30],
    "preset": ["veryfast", "ultrafast"],
    "scale": [1.0, 0.5],
    "fps": [None, 10],
    "motion_blur": [1, 2],
}
EDITS = st.sampled_from([(name, value) for name, values in CHOICES.items() for value in values])


def render_edition(chosen, cache):
    save("p.png", flat(8, 8, (chosen["shade"], 90, 0)))
    shutil.copy(chosen["font"], "f.ttf")
    nodes = ['sprite p("p.png", at: (20, 16));', 'circle c(6, at: (20, 16), fill: "red");'][
        :: chosen["order"]
    ]
    text = f"""fps = 12; param reach = 1; param lead = 1s; sound chime("chime.wav", volume: {chosen["volume"]});
        anime("a", 48, 32) {{
          scene a() {{ text t("{chosen["word"]}", font: "f.ttf", at: (24, 16), size: 20); nop(lead); }}
          scene b() {{ {" ".join(nodes)} play(chime); move(p, reach, 0, over: 2.5s); }}
        }}"""
    options = {name: chosen[name] for name in ("crf", "preset", "scale", "fps", "motion_blur")}
    return render(text, {name: chosen[name] for name in ("reach", "lead")}, cache=cache, **options)[0]


@settings(max_examples=10)
@given(st.lists(EDITS, min_size=2, max_size=4))
def test_after_any_edits_cached_equals_uncached(edits):
    shutil.copy(STOCK / "chime.wav", ".")
    chosen = {name: values[0] for name, values in CHOICES.items()}
    for name, value in edits:
        chosen[name] = value
        assert render_edition(chosen, True) == render_edition(chosen, False)


def test_every_kind_of_edit_is_noticed():
    shutil.copy(STOCK / "chime.wav", ".")
    first = {name: values[0] for name, values in CHOICES.items()}
    editions = [first, *(first | {name: values[-1]} for name, values in CHOICES.items())]
    films = [render_edition(each, True) for each in editions]
    assert len(set(films)) == len(editions)
    assert films == [render_edition(each, False) for each in editions]


def flip_a_bit(path, other):
    data = bytearray(path.read_bytes())
    data[len(data) // 2] ^= 1
    path.write_bytes(data)


@pytest.mark.parametrize(
    "damage",
    [
        flip_a_bit,
        lambda path, other: path.write_bytes(b""),
        lambda path, other: path.write_bytes(path.read_bytes()[:-1]),
        lambda path, other: shutil.copy(other, path),
    ],
)
def test_a_damaged_segment_is_made_again(segments, damage):
    good, _ = render(rolling(4))
    damage(*segments.iterdir())
    # With a remark it is another film, so its segments are looked for.
    assert render(rolling(4) + "# again") == (good, 48)
    assert render(rolling(4)) == (good, 96)


def test_a_full_cache_disk_costs_only_time(segments, monkeypatch):
    def write_half(path, data):
        with path.open("wb") as file:
            file.write(data[: len(data) // 2])
        raise OSError(errno.ENOSPC, "No space left on device")

    good, _ = render(rolling(4), cache=False)
    monkeypatch.setattr(Path, "write_bytes", write_half)
    assert render(rolling(4)) == render(rolling(4)) == (good, 0)
    assert list(segments.iterdir()) == []


def test_a_file_in_the_caches_place_costs_only_time(segments):
    segments.write_text("mine")
    assert render(rolling(1)) == render(rolling(1), cache=False)
    assert "0.0 of" in run("cache", "--clear").stdout
    assert segments.read_text() == "mine"


def test_a_film_larger_than_the_cache_is_whole(segments, monkeypatch):
    monkeypatch.setenv("GAFFE_CACHE_MB", "1")
    for name in ("a.mp4", "b.mp4"):
        write(job_of(lambda index: noise(index, (96, 64)), 200, crf=1, preset="ultrafast"), name)
    assert Path("a.mp4").read_bytes() == Path("b.mp4").read_bytes()
    assert 0 < sum(path.stat().st_size for path in segments.iterdir()) <= 10**6 < Path("a.mp4").stat().st_size


def test_renders_that_are_killed_side_by_side_resume(segments):
    text, luck = rolling(60, size="160, 120"), random.Random(7)
    Path("a.g").write_text(text)
    good = render(text, cache=False)[0]
    for progress in (1, 12, 29):
        processes = [subprocess.Popen([*COMMAND, "a.g", "-o", f"{number}.mp4"]) for number in range(2)]
        try:
            wait_until(lambda least=progress: len(list(segments.glob("*.cached"))) >= least)
        finally:
            for process in processes:
                time.sleep(luck.random() / 20)
                process.kill()
                process.wait()
        assert all(path.read_bytes() == good for path in Path().glob("*.mp4"))
    resumed, reused = render(text)
    assert reused >= 29 * 48
    assert resumed == good
