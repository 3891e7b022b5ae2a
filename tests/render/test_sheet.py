from fractions import Fraction

import numpy as np
import pytest
from render.fake_reels import job_of, noise, plain, sliding

from gaffe._render.grid import Grid, label
from gaffe._render.job import Listener
from gaffe._render.sheet import contact_sheet


def sheet(job, indices, onion=False):
    return contact_sheet(job, [index / job.fps for index in indices], onion, Listener())[..., :3].astype(int)


def test_cells_are_small_and_in_reading_order():
    job = job_of(lambda index: plain((200, int(40 * index), 0), (1280, 720)), 6)
    page = sheet(job, range(6))
    cells = [np.argwhere((page == (200, 40 * index, 0)).all(axis=2)) for index in range(6)]
    corners = [tuple(cell[0]) for cell in cells]
    assert corners == sorted(corners)
    (area,) = {len(cell) for cell in cells}
    assert 160 * 90 <= area <= 640 * 360


@pytest.mark.parametrize(
    ("count", "shape"), [(1, (1, 1)), (2, (2, 1)), (6, (3, 2)), (12, (4, 3)), (16, (4, 4))]
)
def test_rows_are_full(count, shape):
    grid = Grid.holding(count, (1920, 1080))
    assert (grid.columns, grid.rows) == shape


def test_a_label_gives_time_and_frame():
    labels = [label(Fraction(time), Fraction(24)) for time in ("0", "1.25", "1/24", "10")]
    assert labels == ["0s · frame 1", "1.25s · frame 31", "0.042s · frame 2", "10s · frame 241"]


@pytest.mark.parametrize("onion", [False, True])
def test_a_clear_ground_shows_a_light_checker(onion):
    job = job_of(lambda _: plain((0, 0, 0, 0), (64, 64)), transparent=True)
    patch = sheet(job, [0], onion)[24:56, 24:56]
    assert len(np.unique(patch)) == 2
    assert patch.min() > 200


def test_later_poses_are_stronger_over_untouched_scenery():
    scenery = noise(0, (64, 16)) // (4, 4, 4, 1)

    def paint(index):
        square = sliding(index, (0, 0, 0, 0))
        return np.where(square[..., 3:], square, scenery)

    onion = sheet(job_of(paint, 8), [0, 2, 4, 6], onion=True)
    posed = np.any([sliding(index)[..., 1] == 0 for index in (0, 2, 4, 6)], axis=0)
    assert np.array_equal(onion[~posed], scenery[~posed][:, :3])
    reds = [onion[4:12, left : left + 8, 0].mean() for left in (8, 0, 16, 32, 48)]
    assert (np.diff(reds) > 20).all()
    assert reds[-1] == 255


def test_a_figure_that_lingers_is_not_taken_for_scenery():
    job = job_of(lambda index: sliding(max(0, index - 8)), 12)
    onion = sheet(job, [0, 11], onion=True)
    assert np.array_equal(onion[8, 2], np.round(0.8 * np.array([250, 249, 247]) + (51, 0, 0)))


def test_the_last_pose_is_on_top_where_it_rests_on_an_earlier_one():
    def paint(index):
        pixels = plain((255, 255, 255), (64, 16))
        pixels[4:12, :8] = (0, 0, 255, 255) if index < 3 else (255, 0, 0, 255)
        return pixels

    assert sheet(job_of(paint, 12), [0, 11], onion=True)[8, 2].tolist() == [255, 0, 0]
