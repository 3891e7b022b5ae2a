"""The reader, against forward kinematics by scipy, and on files that are saved oddly or broken."""

import re
from itertools import permutations

import numpy as np
import pytest
from mocap.mocap_kit import BONES, STICK, clip_text, flapping
from scipy.spatial.transform import Rotation
from support import errors, film, marked, near, script

from gaffe._base.diagnostics import Fault
from gaffe._base.files import Files
from gaffe._base.source import Source
from gaffe._media.mocap import bvh

ORDERS = ["".join(order) for order in permutations("XYZ")]
TEXT = clip_text(flapping(5))


def read(text):
    return bvh.read_clip(Source("a.bvh", text))


@pytest.mark.parametrize("positions", [None, "instead", "on top"])
@pytest.mark.parametrize("orders", [*([order] for order in ORDERS), ORDERS])
def test_places_agree_with_scipy(orders, positions):
    chance = np.random.default_rng(1)
    root = chance.normal(size=(4, 3)) * 50
    turns = {key: Rotation.from_rotvec(chance.normal(size=(4, 3))) for key, _, _ in BONES}
    clip = read(clip_text((root, turns), names=str, orders=orders, positions=positions))
    placed = {None: (root, Rotation.identity(4))}
    for key, parent, offset in BONES:
        place, turn = placed[parent]
        placed[key] = place + turn.apply(offset), turn * turns[key]
        assert clip.places[:, clip.names.index(key)] == near(placed[key][0], 1e-4)


@pytest.mark.parametrize("name", ["dab", "jumping_jacks", "wave_hello"])
def test_public_clips_agree_with_scipy(shared_data, name):
    path = shared_data / "mocap" / f"{name}.bvh"
    clip, (head, motion) = bvh.read_clip(Files().read_source(path)), path.read_text().split("MOTION")
    values = np.loadtxt(motion.strip().splitlines()[2:])
    stack, column = [(values[:, :3], Rotation.identity(len(values)))], 3
    for word, *rest in map(str.split, head.strip().splitlines()):
        if word in ("ROOT", "JOINT"):
            joint = clip.names.index(rest[0])
        elif word == "OFFSET":
            place, turn = stack[-1]
            stack.append((place + turn.apply(np.array(rest, dtype=float)), turn))
        elif word == "CHANNELS":
            own = Rotation.from_euler(
                "".join(each[0] for each in rest[-3:]), values[:, column : column + 3], degrees=True
            )
            stack[-1], column = (stack[-1][0], stack[-1][1] * own), column + 3
            assert np.abs(clip.places[:, joint] - stack[-1][0]).max() < 1e-9
        elif word == "}":
            stack.pop()
    assert column == values.shape[1]


@pytest.mark.parametrize(
    "saved",
    [
        TEXT.replace("\n", "\r\n").encode("utf-8-sig"),
        TEXT.replace("\n", "\r").encode(),
        TEXT.encode("utf-16"),
        TEXT.replace(" ", "\t").replace("\n", " \n\n").encode(),
        TEXT.lower().encode(),
        TEXT.upper().rstrip().encode(),
        TEXT.replace("\n{", " {").replace(": ", ":").encode(),
    ],
    ids=range(7),
)
def test_files_as_people_save_them(tmp_path, saved):
    (tmp_path / "a.bvh").write_bytes(saved)
    clip, clean = bvh.read_clip(Files().read_source(tmp_path / "a.bvh")), read(TEXT)
    assert np.array_equal(clip.places, clean.places)
    assert [name.lower() for name in clip.names] == [name.lower() for name in clean.names]


@pytest.mark.parametrize(
    ("old", "new", "place", "words"),
    [
        ("HIERARCHY", "<html>", "<html>", "`HIERARCHY`"),
        ("JOINT Neck", "JONT Neck", "JONT", "did you mean `JOINT`"),
        ("JOINT Neck", "JOINT", "JOINT", "no name"),
        ("OFFSET 0 45 0", "OFFSET 0 nan 0", "nan", "the offset of `Neck`"),
        ("OFFSET 0 45 0", "OFFSET 0 4,5 0", "4,5", "with a point"),
        ("Yposition", "Wposition", "Wposition", "did you mean"),
        ("CHANNELS 6", "CHANNELS 7", "7", "`Hips` has more than 6"),
        ("Frames: 5", "Frames: 6", "6", "5 of the 6 frames"),
        ("Frames: 5", "Frames: 3", "3", "write 5 here"),
        ("Frames: 5", "Frames: 0", "0", "no frames"),
        ("Frames: 5", "Frames: 2.5", "2.5", "whole number"),
        ("Frames: 5", "Frames: 99999999", "99999999", "limit of 10,000,000"),
        ("0.033333333", "0", "0", "frame time"),
        ("\n0 95", "\n0 NaN", "NaN", "`Hips` in frame 1"),
        ("\n0 95", "\n0 1e999", "1e999", "`Hips` in frame 1"),
        ("\n0 95", "\n0 0 95", "0", "more numbers"),
        ("\n0 95", "\n95", "0", "cut short at `RightFoot`"),
    ],
)
def test_a_fault_is_placed_in_the_clip(tmp_path, old, new, place, words):
    (tmp_path / "a.bvh").write_text(TEXT.replace("-0 ", "0 ").replace("-0\n", "0\n").replace(old, new, 1))
    [error] = errors(script('perform(kid, "a.bvh");', f"puppet kid() {{ {STICK} }}"), tmp_path)
    assert error.file.endswith("a.bvh")
    assert marked(error) == place
    assert words in str(error)


def test_a_clip_cut_anywhere_is_refused():
    for cut in range(0, len(TEXT) - 5, 13):
        with pytest.raises(Fault) as caught:
            read(TEXT[:cut])
        assert caught.value.span.end <= cut


@pytest.mark.parametrize(
    ("joint", "words"), [("JOINT a { OFFSET 0 0 0\n", "nested"), ("JOINT a { OFFSET 0 0 0 }\n", "1,000")]
)
def test_too_many_joints(joint, words):
    with pytest.raises(Fault, match=words):
        read("HIERARCHY ROOT a { OFFSET 0 0 0\n" + joint * 5000)


def test_a_clip_may_be_larger_than_a_script(tmp_path, monkeypatch):
    (tmp_path / "a.bvh").write_text(re.sub(r"\n(?=0 95)", " " * 2_100_000 + "\n", TEXT))
    members, head = 'perform(kid, "a.bvh");', f"puppet kid() {{ {STICK} }}"
    assert len(film(members, head, folder=tmp_path)) == 4
    monkeypatch.setattr(bvh, "MOST_BYTES", 2_000_000)
    assert "limit of 2 MB" in errors(script(members, head), tmp_path)[0].message
