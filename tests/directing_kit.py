"""Figures for the tests of directing, with heads and bodies of colours that a test can find in a frame."""

import numpy as np

import gaffe

SHAPES = {"16:9": (256, 144), "9:16": (144, 256), "1:1": (180, 180)}
HEAD, BODY, LEGS = (255, 0, 0), (0, 0, 255), (0, 255, 0)


def _figure(half, head):
    """Its trunk is 2 × `half` wide, and its head has the radius `head`."""
    arms = "".join(f'<path d="M{200 + s * half} 165L{200 + s * (half + 50)} 215"/>' for s in (-1, 1))
    legs = "".join(f'<path d="M{200 + s * half * 0.6} 250V390"/>' for s in (-1, 1))
    art = f"""<svg xmlns="http://www.w3.org/2000/svg" width="400" height="400">
<g stroke="#0f0" stroke-width="14">{legs}</g><g stroke="#00f" stroke-width="14">{arms}</g>
<path d="M194 140h12v15H{200 + half}V255H{200 - half}V155H194Z" fill="#00f"/>
<circle cx="200" cy="{142 - head}" r="{head}" fill="#f00"/></svg>"""
    joints = [
        ("root", "null", 200, 250),
        ("hip", "root", 200, 250),
        ("torso", "hip", 200, 165),
        ("neck", "torso", 200, 148),
    ]
    for side, s in (("left", 1), ("right", -1)):
        x, leg = 200 + s * half, 200 + s * half * 0.6
        joints += [
            (f"{side}_shoulder", "torso", x, 165),
            (f"{side}_elbow", f"{side}_shoulder", x + s * 25, 190),
            (f"{side}_hand", f"{side}_elbow", x + s * 46, 211),
            (f"{side}_hip", "root", leg, 255),
            (f"{side}_knee", f"{side}_hip", leg, 320),
            (f"{side}_foot", f"{side}_knee", leg, 380),
        ]
    rows = "".join(f"- {{name: {a}, parent: {b}, loc: [{x}, {y}]}}\n" for a, b, x, y in joints)
    return art, f"skeleton:\n{rows}"


def draw_figures(folder):
    for name, shape in (("tall", (20, 30)), ("wide", (140, 68))):
        art, skeleton = _figure(*shape)
        (folder / f"{name}.svg").write_text(art)
        (folder / f"{name}.yaml").write_text(skeleton)
    return folder


def directed(folder, members, size=SHAPES["16:9"], more=""):
    text = f"""import "gaffe:motions"; import "gaffe:sets";
puppet tall("tall.svg", skeleton: "tall.yaml", height: 340, at: (430, 550));
puppet wide("wide.svg", skeleton: "wide.yaml", height: 220, at: (850, 550));
{more}
anime("test", 1280, 720) {{ {members} }}"""
    return gaffe.loads(text, folder, size=size)


def where(picture, color):
    return (np.abs(picture[..., :3].astype(int) - color) < 60).all(axis=2)


def touches_edge(mask):
    return mask[0].any() or mask[-1].any() or mask[:, 0].any() or mask[:, -1].any()
