"""Writes clips in the ways of different exporters, and stick puppets to play them on."""

import numpy as np
from scipy.spatial.transform import Rotation
from support import film, probe

STEP = 1 / 30
THIGH = SHIN = 45.0

# Name, parent and offset, with Y up, X to the performer's left and Z forward.
BONES = [
    ("pelvis", None, (0, 0, 0)),
    ("spine", "pelvis", (0, 10, 0)),
    ("neck", "spine", (0, 45, 0)),
    ("head", "neck", (0, 10, 0)),
]
for _side, _x in (("L", 1), ("R", -1)):
    BONES += [
        (f"{_side}collar", "spine", (3 * _x, 40, 0)),
        (f"{_side}shoulder", f"{_side}collar", (15 * _x, 0, 0)),
        (f"{_side}elbow", f"{_side}shoulder", (0, -30, 0)),
        (f"{_side}wrist", f"{_side}elbow", (0, -25, 0)),
        (f"{_side}hip", "pelvis", (9 * _x, 0, 0)),
        (f"{_side}knee", f"{_side}hip", (0, -THIGH, 0)),
        (f"{_side}ankle", f"{_side}knee", (0, -SHIN, 0)),
    ]
ENDS = {"head": (0, 15, 0), "wrist": (0, -10, 0), "ankle": (0, -5, 15)}
ROLES = ["pelvis", "spine", "neck", "head", "collar", "shoulder", "elbow", "wrist", "hip", "knee", "ankle"]


def naming(words, sided, trunk="{}", sides=("Left", "Right")):
    table = dict(zip(ROLES, words.split(), strict=True))
    return lambda key: (
        sided.format(sides[key[0] == "R"], table[key[1:]]) if key[0] in "LR" else trunk.format(table[key])
    )


_MIXAMO = "Hips Spine Neck Head Shoulder Arm ForeArm Hand UpLeg Leg Foot"
NAMINGS = {
    "plain": naming(_MIXAMO, "{}{}"),
    "mixamo": naming(_MIXAMO, "mixamorig:{}{}", "mixamorig:{}"),
    "cmu": naming("Hips Chest Neck Head Collar Shoulder Elbow Wrist Hip Knee Ankle", "{}{}"),
    "rokoko": naming("Hips Spine1 Neck Head Shoulder Arm ForeArm Hand Thigh Shin Foot", "{}{}"),
    "biped": naming(
        "Pelvis Spine Neck Head Clavicle UpperArm Forearm Hand Thigh Calf Foot",
        "Bip01 {} {}",
        "Bip01 {}",
        "LR",
    ),
    "blender": naming(
        "hips spine neck head shoulder upper_arm forearm hand thigh shin foot", "{1}.{0}", sides="LR"
    ),
    "poser": naming("hip abdomen neck head Collar Shldr ForeArm Hand Thigh Shin Foot", "{}{}", sides="lr"),
    "unreal": naming(
        "pelvis spine_01 neck_01 head clavicle upperarm lowerarm hand thigh calf foot", "{1}_{0}", sides="lr"
    ),
    "acclaim": naming(
        "root lowerback lowerneck head clavicle humerus radius wrist femur tibia foot", "{}{}", sides="lr"
    ),
}


def turn(axis, angles):
    return Rotation.from_rotvec(np.outer(angles, np.eye(3)["xyz".index(axis)]))


def standing(frames):
    return np.tile([0.0, 95.0, 0.0], (frames, 1))


def flapping(frames=60):
    """The left arm rises sideways, and its elbow bends."""
    share = np.linspace(0, 1, frames)
    return standing(frames), {"Lshoulder": turn("z", 0.2 + 2 * share), "Lelbow": turn("z", share)}


def _legs(root, feet):
    turns = {}
    for side, (height, ahead) in feet.items():
        down, ahead = root[:, 1] - 5 - height, ahead - root[:, 2]
        lean, fold = np.arctan2(ahead, down), np.arccos(np.minimum(1, np.hypot(down, ahead) / (THIGH + SHIN)))
        turns |= {
            f"{side}hip": turn("x", -lean - fold),
            f"{side}knee": turn("x", 2 * fold),
            f"{side}ankle": turn("x", lean - fold),
        }
    return turns


def walking(frames=91):
    """A stride of 100 a second. The left foot is planted for the first 0.6 s of each."""
    time = np.arange(frames) * STEP
    root = standing(frames) + np.stack(
        [0 * time, -5 - 2 * np.cos(4 * np.pi * (time - 0.05)), 100 * time], axis=1
    )
    feet, arms = {}, {}
    for side, lag in (("L", 0), ("R", 0.5)):
        strides, phase = np.divmod(time + lag, 1)
        swing = np.clip((phase - 0.6) / 0.4, 0, 1)
        feet[side] = 12 * np.sin(np.pi * swing), 30 + 100 * (strides - lag + swing**2 * (3 - 2 * swing))
        arms |= {
            f"{side}shoulder": turn("x", 0.5 * np.cos(2 * np.pi * phase)),
            f"{side}elbow": turn("x", 0 * time - 0.4),
        }
    return root, _legs(root, feet) | arms


def jumping(frames=60):
    """Off the floor from 0.7 s to 1.3 s, and 45 above it at 1 s."""
    root = standing(frames)
    root[:, 1] += np.maximum(0, 45 * (1 - ((np.arange(frames) * STEP - 1) / 0.3) ** 2))
    return root, {"Lshoulder": turn("z", np.linspace(0.3, 1, frames))}


def clip_text(motion, names="plain", orders=("ZXY",), world=None, unit=1.0, positions=None, heading=0.0):
    """`world` turns the file's axes. `positions` gives every joint channels, "instead" of its offset or "on top"."""
    root, turns = motion
    world, facing = world or Rotation.identity(), Rotation.from_rotvec([0, heading, 0])
    name_of, lines, columns = NAMINGS.get(names, names), [], []

    def offset(vector):
        return "OFFSET " + " ".join(f"{value:.9g}" for value in world.apply(vector) * unit)

    def write(key, parent, vector):
        order, own = orders[len(columns) % len(orders)], turns.get(key, Rotation.identity(len(root)))
        channels = [f"{axis}position" for axis in "XYZ"] * bool(positions or not parent) + [
            f"{axis}rotation" for axis in order
        ]
        lines.extend(
            [
                f"{'JOINT' if parent else 'ROOT'} {name_of(key)}",
                "{",
                offset(vector),
                f"CHANNELS {len(channels)} {' '.join(channels)}",
            ]
        )
        place = np.tile(vector, (len(root), 1)) * (positions == "instead") if parent else facing.apply(root)
        angles = (world * (own if parent else facing * own) * world.inv()).as_euler(
            order, degrees=True, suppress_warnings=True
        )
        columns.append(np.hstack([world.apply(place) * unit, angles])[:, -len(channels) :])
        for bone in BONES:
            if bone[1] == key:
                write(*bone)
        if end := ENDS.get(key.lstrip("LR")):
            lines.extend(["End Site", "{", offset(end), "}"])
        lines.append("}")

    write(*BONES[0])
    rows = [" ".join(f"{value:.9g}" for value in row) for row in np.hstack(columns)]
    return "\n".join(
        ["HIERARCHY", *lines, "MOTION", f"Frames: {len(rows)}", f"Frame Time: {STEP:.9f}", *rows, ""]
    )


# Its legs are 60 long, two thirds of the performer's, and its ankles stand at y = 160.
STICK = """
joint hips(100, 100) {
  joint chest(100, 60) {
    joint head(100, 45);
    joint left_shoulder(115, 60) { joint left_elbow(135, 60) { joint left_hand(155, 60); } }
    joint right_shoulder(85, 60) { joint right_elbow(65, 60) { joint right_hand(45, 60); } }
  }
  joint left_hip(108, 100) { joint left_knee(108, 130) { joint left_foot(108, 160); } }
  joint right_hip(92, 100) { joint right_knee(92, 130) { joint right_foot(92, 160); } }
}"""


def performed(folder, motion, members='perform(kid, "a.bvh");', joints=STICK, options="", **style):
    (folder / "a.bvh").write_text(clip_text(motion, **style))
    return film(members, f"puppet kid({options}) {{ {joints} }}", folder=folder)


def path_of(made, joint, times):
    """A joint's places in the world, as complex numbers."""
    values = probe(made, f"{joint}.world", *np.round(times, 6), 0)[:-1]
    return np.array([complex(*value) if isinstance(value, list | tuple) else value for value in values])
