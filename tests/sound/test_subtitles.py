import numpy as np
import pytest
from support import STOCK, box_of, film, probe

LONG = "I have been waiting here since the early morning, which is a very long time for anybody to stand in the rain. Where on earth have you been?"
HEAD = 'voice v(); subtitles s(fill: "red", backing: "blue", highlight: "lime");'
RED, LIME, BLUE = (255, 0, 0, 255), (0, 255, 0, 255), (0, 0, 255, 255)
# The height of a row of Noto Sans, in ems.
ROW = 1.362


def say(caption):
    return f'say(v, "level.wav", caption: "{caption}");'


@pytest.mark.parametrize("size", [(640, 360), (360, 640)])
@pytest.mark.parametrize("caption", [LONG, "WMi" * 50, "a\nb\nc\nd"], ids=["long", "unbroken", "rows"])
def test_subtitles_fit_the_frame_in_two_rows_and_turn_their_pages(studio, size, caption):
    made, (width, height) = film(say(caption), HEAD, size, studio), size
    frames = [made.frame(number) for number in range(1, 25, 2)]
    for left, top, right, bottom in (box_of(frame, BLUE) for frame in frames):
        assert left >= 0.04 * width and abs(left + right - width) <= 2 and height / 2 < top < bottom < 0.96 * height  # fmt: skip
        assert bottom - top < 2.5 * ROW * probe(made, "s.size", 0)
    assert len({(frame == BLUE).all(axis=2).tobytes() for frame in frames}) > 1


def test_the_highlight_moves_from_word_to_word_and_nothing_shows_between_lines(studio):
    made = film(say("HHH HHH") + "nop(1s);", HEAD.replace("s(", "s(size: 40, "), (320, 180), studio)
    first, second = made.at(0.4), made.at(0.6)
    assert box_of(first, LIME)[2] < 160 < box_of(first, RED)[0]
    assert (box_of(second, RED), box_of(second, LIME)) == (box_of(first, LIME), box_of(first, RED))
    assert len(np.unique(made.at(1.1).reshape(-1, 4), axis=0)) == 1


def test_subtitles_stay_solid_and_on_top_through_a_dissolve_and_a_zoom(studio):
    head = HEAD + 'rect cover(size: (999, 999), fill: "gray", depth: 0.5, opacity: 0.5);'
    scenes = 'pipe() { scene a(background: "white") { nop(0.2s); } scene b(background: "black", enter: dissolve(0.6s)) { to(camera, zoom: 2, over: 0.8s); } }'  # fmt: skip
    made = film(f"thread() {{ {say('Solid')} {scenes} }}", head, (320, 180), studio)
    left, top, right, bottom = box_of(made.at(0.1), BLUE)
    inside = np.s_[top + 3 : bottom - 3, left + 3 : right - 3]
    assert (made.at(0.5)[inside] == made.at(0.1)[inside]).all()
    assert (made.at(0.5)[0, 0] != made.at(0.1)[0, 0]).any()


def test_two_speakers_have_a_row_each(studio):
    both = film(f'thread() {{ {say(LONG)} say(w, "level.wav", caption: "{LONG}"); }}', HEAD + "voice w();", (320, 180), studio)  # fmt: skip
    _, top, _, bottom = box_of(both.at(0.5), BLUE)
    assert 2 < (bottom - top) / (ROW * 180 / 19) < 2.5


def test_the_captions_of_a_shot_show_as_they_do_in_it(tmp_path):
    (tmp_path / "hello.opus").write_bytes((STOCK / "hello.opus").read_bytes())
    line = 'say(v, "hello.opus", caption: "Hello there");'
    (tmp_path / "inner.g").write_text(f'voice v(); anime("inner", 200, 200) {{ {line} }}')
    outer, direct = (film(f"nop(1s); {each}", HEAD, folder=tmp_path) for each in ('shot("inner.g");', line))
    assert all(box_of(outer.at(time), BLUE) == box_of(direct.at(time), BLUE) for time in (1.2, 1.8))
    assert all((outer.at(time)[180:186, 80:120] == direct.at(time)[180:186, 80:120]).all() for time in (1.2, 1.8))  # fmt: skip
