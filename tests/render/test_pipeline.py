import threading
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from render.fake_reels import contents, counting, job_of, noise, plain, sliding, write

from gaffe._display.items import DisplayList
from gaffe._display.reel import Lens
from gaffe._render import frames, pipeline
from gaffe._render.frames import picture
from gaffe._render.pipeline import drawn_frames


@pytest.mark.parametrize("name", ["f%d.png", "a.gif", "a.mp4"])
def test_any_number_of_jobs_writes_the_same_bytes(tmp_path, name):
    for jobs in (1, 5):
        heard = write(job_of(lambda index: noise(index // 2), 14, jobs=jobs), tmp_path / str(jobs) / name)
        assert heard.steps == [(done, 14) for done in range(15)]
    assert contents(tmp_path / "1") == contents(tmp_path / "5")


def test_one_thread_lays_up_in_rising_time_and_only_a_little_ahead():
    threads = set()
    job = job_of(lambda index: threads.add(threading.get_ident()) or counting(index), 50, jobs=3)
    with drawn_frames(job, map(job.time, job.frames), lambda index, _: index) as results:
        for index, result in enumerate(results):
            assert result == index
            assert len(job.reel.asked) <= index + 6
    assert job.reel.asked == [Fraction(index, 24) for index in range(50)]
    assert threads == {threading.get_ident()}


def test_huge_frames_are_drawn_one_at_a_time(monkeypatch):
    monkeypatch.setattr(pipeline, "expose", lambda display_lists: None)
    job = replace(job_of(counting, 5, jobs=8), lens=Lens((16384, 16384)))
    with drawn_frames(job, map(job.time, job.frames), lambda index, _: index) as results:
        assert [len(job.reel.asked) for _ in results] == [1, 2, 3, 4, 5]


def test_a_held_frame_is_drawn_once_and_written_each_time(tmp_path, monkeypatch):
    drawn: list[DisplayList] = []
    draw = frames.draw
    monkeypatch.setattr(
        frames, "draw", lambda display_list, under: drawn.append(display_list) or draw(display_list, under)
    )
    write(job_of(lambda index: counting(index // 3), 9, motion_blur=4), tmp_path / "%d.ppm")
    assert len(drawn) == 3
    assert [(tmp_path / f"{number}.ppm").read_bytes()[-1] for number in range(1, 10)] == [0] * 3 + [2] * 3 + [
        4
    ] * 3


def test_a_picture_has_straight_alpha():
    assert np.array_equal(picture(job_of(lambda _: plain((51, 0, 0, 51))), 1), plain((255, 0, 0, 51)))


def test_motion_blur_averages_the_first_half_of_a_frame():
    blurred = picture(job_of(sliding, 4, motion_blur=4), 2)
    assert np.allclose(blurred, np.mean([sliding(1 + k / 8) for k in range(4)], axis=0), atol=0.5)


def test_many_sub_frames_neither_overflow_nor_pass_the_end():
    job = job_of(lambda _: plain((255, 255, 255), (2, 2)), motion_blur=300, start=Fraction(7, 8 * 24))
    assert (picture(job, 1) == 255).all()
    assert max(job.reel.asked) == job.reel.duration
