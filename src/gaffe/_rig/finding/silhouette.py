"""Finds what sticks out of a figure's silhouette: limbs, and also ears, hair and tails."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage, sparse
from scipy.sparse.csgraph import dijkstra

from gaffe._base.bitmap import Mask
from gaffe._base.geometry import Floats, Indices, Pair, Pairs

_MOST_TIPS = 40


class Branch(NamedTuple):
    """`path` runs along its middle, from its tip on into the body.

    `strengths` say how well it would end at each place of that: about its length over its width, and more
    where it meets something wider. A stump has about 1, and a stick 5 or more.
    """

    path: Pairs
    strengths: Floats

    @property
    def strength(self) -> float:
        return float(self.strengths.max())

    @property
    def own(self) -> Pairs:
        """Its path from its tip to its root."""
        return self.path[: self.strengths.argmax() + 1]

    @property
    def tip(self) -> Pair:
        return complex(self.path[0])

    @property
    def root(self) -> Pair:
        return complex(self.own[-1])

    def before(self, places: Pairs, reaches: Floats | float = 1.5) -> Branch:
        """It ends before it comes within reach of these places."""
        meets = (abs(self.path[: len(self.strengths), None] - places) < reaches).any(axis=1)
        return self._replace(strengths=self.strengths[: meets.argmax() + 1]) if meets.any() else self


class Silhouette:
    """A place is the middle of one of its cells. Loose parts are joined to it across their gaps."""

    def __init__(self, inside: Mask) -> None:
        self.inside, self.depth = inside, ndimage.distance_transform_edt(inside)
        rows, columns = np.nonzero(inside)
        self.top, self.bottom = int(rows.min()), int(rows.max()) + 1
        self.height, self.width = self.bottom - self.top, int(np.ptp(columns)) + 1
        self.size = max(self.height, 0.7 * self.width)
        self.middle = complex(np.median(columns) + 0.5, np.median(rows) + 0.5)
        cells = np.argwhere(_bridged(inside, max(2, round(0.025 * self.size))))
        self._places: Pairs = cells @ (1j, 1) + (0.5 + 0.5j)
        self._depths: Floats = self.depth[tuple(cells.T)]
        self._steps = _steps(cells, inside.shape)
        # A step costs less the deeper it lies, so the cheapest path keeps to the middle.
        ease = 1 / (self._depths + 0.3)
        starts, ends = self._steps.coords
        self._costs = sparse.csr_array(
            (self._steps.data * (ease[starts] + ease[ends]), (starts, ends)), self._steps.shape
        )
        self._steps = self._steps.tocsr()

    def level(self, place: Pair) -> float:
        """0 at the crown and 1 at the soles."""
        return (place.imag - self.top) / self.height

    def depth_at(self, places: Pairs) -> Floats:
        depths: Floats = self.depth[places.imag.astype(int), places.real.astype(int)]
        return depths

    def settled(self, place: Pair, reach: float = 0.02) -> Pair:
        """On the figure, and as near the middle of its part as it gets within a share of its size."""
        depths = np.minimum(self._depths, reach * self.size)
        return complex(
            self._places[np.argmax(depths - 0.6 * abs(self._places - place) - 9 * (self._depths == 0))]
        )

    def way(self, start: Pair, end: Pair) -> Pairs:
        """Along the middle of the figure."""
        first, last = (int(abs(self._places - place).argmin()) for place in (start, end))
        _, before = dijkstra(self._costs, False, last, return_predecessors=True)
        return self._places[_followed(before, first)]

    def branches(self) -> list[Branch]:
        """One from each tip, so those from the fingers of one hand run together."""
        core = int(np.argmax(self._depths - 0.15 * abs(self._places - self.middle)))
        far = np.nan_to_num(dijkstra(self._steps, False, core), posinf=-1)
        _, before = dijkstra(self._costs, False, core, return_predecessors=True)
        starts, ends = self._steps.nonzero()
        is_tip = far > self._depths[core]
        is_tip[starts[far[starts] < far[ends]]] = is_tip[ends[far[ends] <= far[starts]]] = False
        branches: list[Branch] = []
        covered = np.zeros(len(far), bool)
        for tip in sorted(np.flatnonzero(is_tip), key=lambda tip: -far[tip]):
            if not covered[tip] and len(branches) < _MOST_TIPS:
                away = dijkstra(self._steps, False, tip, limit=0.8 * self.size)
                covered |= away < 0.05 * self.size
                branches.append(self._branch(away, _followed(before, int(tip))))
        return branches

    def _branch(self, away: Floats, path: Indices) -> Branch:
        """A wave from the tip stays narrow within a limb, and spreads or splits where it meets the body."""
        reached = np.isfinite(away)
        distances = away[reached].astype(int)
        widths = ndimage.uniform_filter1d(np.bincount(distances).astype(float), 3)
        # The front's extent also grows where it splits, as on a stick figure.
        places = self._places[reached]
        counts = np.maximum(np.bincount(distances), 1)
        centres = (np.bincount(distances, places.real) + 1j * np.bincount(distances, places.imag)) / counts
        extents = np.sqrt(12 * np.bincount(distances, abs(places - centres[distances]) ** 2) / counts)
        spans = np.maximum(widths, extents) + 0.06 * self.size
        ahead = spans[np.minimum(np.arange(len(spans)) + round(0.04 * self.size), len(spans) - 1)]
        strengths = np.arange(len(spans)) / spans * np.clip(ahead / spans, 0.8, 1.8)
        strengths[np.cumsum(widths) > 0.38 * len(away)] = 0
        return Branch(self._places[path], strengths[away[path[reached[path]]].astype(int)])


def _bridged(inside: Mask, reach: int) -> Mask:
    """With the gaps between its separate parts filled, but not the gap between two limbs of one part."""
    parts, count = ndimage.label(inside, np.ones((3, 3)))
    highest = ndimage.maximum_filter(parts, 2 * reach + 1)
    lowest = ndimage.minimum_filter(np.where(inside, parts, count + 1), 2 * reach + 1)
    joined: Mask = inside | (highest > lowest)
    return joined


def _steps(cells: NDArray[np.intp], shape: tuple[int, ...]) -> sparse.coo_array:
    """The distances between neighbouring cells."""
    numbers = np.full(np.add(shape, 2), -1)
    numbers[tuple(cells.T + 1)] = np.arange(len(cells))
    moves = np.array([(0, 1), (1, -1), (1, 0), (1, 1)])
    others = np.array([numbers[tuple((cells + move).T + 1)] for move in moves])
    move, start = np.nonzero(others >= 0)
    return sparse.coo_array((np.hypot(*moves.T)[move], (start, others[move, start])), (len(cells),) * 2)


def _followed(before: Indices, start: int) -> Indices:
    path = [start]
    while before[path[-1]] >= 0:
        path.append(int(before[path[-1]]))
    return np.array(path)
