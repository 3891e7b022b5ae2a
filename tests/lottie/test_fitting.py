"""Keyframes, transforms, curves and tracks, against the specification's own formulas."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lottie.lottie_kit import value_at

from gaffe._base.geometry import Outline
from gaffe._lottie import curves, transforms
from gaffe._lottie.keyframes import Moments, animated
from gaffe._lottie.marks import Filled, Mark
from gaffe._lottie.pictures import difference
from gaffe._lottie.tracks import Crowd, Tracks


def moments(count, cuts=()):
    return Moments.of(range(count), cuts)


@given(
    st.lists(st.sampled_from([0.0, 0.0, 0.03, -1.0, 2.5, 400.0]), min_size=1, max_size=40), st.integers(1, 3)
)
def test_keys_are_within_the_slack_at_every_frame(pushes, order):
    values = np.array(pushes)
    for _ in range(order):
        values = values.cumsum()
    keyed = animated(moments(len(values)), values, 0.1)
    found = [value_at(keyed, frame).item() for frame in range(len(values))]
    assert np.abs(found - values).max() <= 0.101


def test_a_throw_takes_two_keys_and_is_right_between_frames():
    def height(time):
        return 3 + 7 * time - 0.1 * time**2

    keyed = animated(moments(51), height(np.arange(51.0)), 0.1)
    assert len(keyed["k"]) == 2
    assert value_at(keyed, 20.5) == pytest.approx(height(20.5), abs=0.1)


def test_nothing_glides_through_a_jump_or_a_cut():
    wrapping = animated(moments(20), np.arange(20.0) % 10 * 5, 0.1)
    assert [value_at(wrapping, time).item() for time in (8.5, 9.5, 10.5)] == pytest.approx([42.5, 45, 2.5])
    assert value_at(animated(moments(20, [10]), np.arange(20.0), 0.1), 9.5) == 9


@settings(max_examples=25)
@given(st.lists(st.floats(-0.2, 0.2), min_size=6, max_size=6))
def test_a_transform_keeps_its_corners_within_the_slack(speeds):
    times = np.arange(30.0)[:, None]
    matrices = np.sin(times * speeds + [1.4, 0.2, 1, -0.3, 1.2, 2]) * [2, 1, 300, 1, 2, 200]
    corners = np.array([-20 - 10j, 80 - 10j, 80 + 40j, -20 + 40j])
    keyed = transforms.moving(moments(30), matrices, corners, 0.2)
    for frame, wanted in enumerate(transforms.mapped(matrices, corners)):
        parts = keyed | ({"x": keyed["p"]["x"], "y": keyed["p"]["y"]} if "x" in keyed["p"] else {})
        now = {name: value_at(each, frame).ravel() for name, each in parts.items() if "a" in each}
        x, y = ((np.array([corners.real, corners.imag]).T - now["a"]) * now["s"] / 100).T
        skewed = x - np.tan(np.radians(now.get("sk", 0))) * y + 1j * y
        place = complex(*now["p"]) if "p" in now else now["x"] + 1j * now["y"]
        assert np.abs(skewed * np.exp(1j * np.radians(now["r"])) + place - wanted).max() < 0.25


def test_a_circle_takes_few_curves_and_a_square_keeps_its_corners():
    circle = 100 * np.exp(2j * np.pi * np.arange(120) / 120)
    start, out, into = curves.fitted(circle[None], np.array([0.07]))[0].T
    t = np.linspace(0, 1, 50)[:, None]
    points = (
        (1 - t) ** 3 * start
        + 3 * (1 - t) ** 2 * t * out
        + 3 * (1 - t) * t**2 * into
        + t**3 * np.roll(start, -1)
    )
    assert len(start) <= 8 and np.abs(np.abs(points) - 100).max() < 0.12
    square = np.array([0, 5, 10, 10 + 10j, 10j])
    assert curves.fitted(square[None], np.array([0.07]))[0, :, 0].tolist() == [0, 10, 10 + 10j, 10j]


@given(st.lists(st.lists(st.sampled_from("abcde"), max_size=6), max_size=8))
def test_tracks_give_each_frame_in_its_order(frames):
    tracks, square = Tracks(), Filled(Outline.box(0j, 1 + 1j), None)
    for number, names in enumerate(frames):
        tracks.add(number, [Mark(name, name, square) for name in names])
    for number, names in enumerate(frames):
        assert [track.marks[0].name for track in tracks.order if number in track.frames] == names


def test_particles_of_a_fountain_keep_their_numbers():
    crowd = Crowd()
    for frame in range(30):
        born = np.array([each for each in range(frame + 1) if frame - each < 6 + each % 3])
        ages = frame - born
        assert crowd.numbers(ages * (np.sin(born) * 4 - 9j) + 0.5j * ages**2) == born.tolist()


@given(st.lists(st.integers(0, 255), min_size=6, max_size=6))
def test_a_difference_laid_over_the_old_picture_gives_the_new(channels):
    before, after = (np.array([[[*each, 255]]], np.uint8) for each in (channels[:3], channels[3:]))
    laid = difference(before, after).astype(float)
    assert np.abs(laid + before * (1 - laid[..., 3] / 255) - after).max() <= 1
