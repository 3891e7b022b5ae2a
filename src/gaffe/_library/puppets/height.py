"""A puppet's `height`: it sizes the figure, whatever the size of its paper, and stands it on its pivot."""

from __future__ import annotations

from statistics import fmean

import numpy as np

from gaffe._base.diagnostics import Fault
from gaffe._library.cutouts import CutOutPicture
from gaffe._library.puppets.joints import place_of
from gaffe._library.puppets.rigged_picture import RiggedPicture, traced
from gaffe._model.placement import UNIT
from gaffe._rig.skinning.matte import cut
from gaffe._score.declarations import Box
from gaffe._score.protocols import CompileContext
from gaffe._score.score import Node


def stand(context: CompileContext, figure: RiggedPicture | None, joints: list[Node]) -> None:
    """Does nothing to a puppet that is given no `height`."""
    if (height := context["height"]) is None:
        return
    if figure is None:
        hint = "name the picture first, or use `scale`"
        raise Fault("a height needs a picture to measure", hint, span=context.where("height"))
    low, high = context.once(("figure's box", figure), lambda: _box(figure))
    feet = [place_of(joint).real for joint in joints if joint.name.endswith("foot")]
    context.assume(UNIT, height / (high - low).imag)
    context.assume("pivot", complex(fmean(feet if len(feet) > 1 else (low.real, high.real)), high.imag))


def _box(figure: RiggedPicture) -> Box:
    if isinstance(figure.picture, CutOutPicture) and figure.picture.box:
        return figure.picture.box
    alpha, size = cut(traced(figure.picture), figure.rig.matte).pixels[..., 3], figure.picture.size
    rows, columns = (np.flatnonzero(alpha.max(axis=axis) > alpha.max() // 3) for axis in (1, 0))
    across, down = size.real / alpha.shape[1], size.imag / alpha.shape[0]
    return (
        complex(columns[0] * across, rows[0] * down),
        complex((columns[-1] + 1) * across, (rows[-1] + 1) * down),
    )
