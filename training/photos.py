"""Turns drawings into photographs of a page, in batches, with the maps that the network should give."""

import math

import torch
from network import LANDMARKS, MIRRORED, SIDE
from torch.nn.functional import avg_pool2d, grid_sample, interpolate, max_pool2d

_DOODLES = 3
# Eyes and mouths are marked more sharply than joints.
_SHARPNESS = [0.7 if name.endswith(("eye", "mouth")) else 1 for name in LANDMARKS]


class Camera:
    """A place on a page runs from -1 to 1. Every chance is drawn for each picture of the batch."""

    def __init__(self, count, device):
        self.count, self.device = count, device
        self.x, self.y = self._grid(SIDE)

    def _grid(self, side):
        steps = (torch.arange(side, device=self.device) + 0.5) / side * 2 - 1
        return steps.view(1, 1, 1, -1), steps.view(1, 1, -1, 1)

    def uniform(self, low, high, planes=1):
        return torch.rand(self.count, planes, 1, 1, device=self.device) * (high - low) + low

    def spread(self, low, high):
        return self.uniform(math.log(low), math.log(high)).exp()

    def gauss(self, size, planes=1):
        return torch.randn(self.count, planes, 1, 1, device=self.device) * size

    def chance(self, share):
        return (self.uniform(0, 1) < share).float()

    def noise(self, cells, planes=1, down=None):
        coarse = torch.randn(self.count, planes, down or cells, cells, device=self.device)
        return interpolate(coarse, (SIDE, SIDE), mode="bilinear", align_corners=True)

    def along(self, angle):
        return self.x * angle.cos() + self.y * angle.sin()

    def placed(self, drawings, size, x, y, tilt, landmarks=None):
        """Ink and covers on the page, and where the landmarks went."""
        flip = 1 - 2 * self.chance(0.5)
        aspect = self.spread(0.8, 1.25)
        across, down = size * aspect.clamp(max=1) * flip, size / aspect.clamp(min=1)
        cos, sin = tilt.cos(), tilt.sin()
        page_x, page_y = self._grid(2 * SIDE)
        page_x, page_y = page_x - x, page_y - y
        grid = torch.stack([(page_x * cos + page_y * sin) / across, (page_y * cos - page_x * sin) / down], -1)
        planes = drawings.float() / 255
        planes[:, :3] = 1 - planes[:, :3]
        planes = avg_pool2d(grid_sample(planes, grid[:, 0], align_corners=False), 2)
        if landmarks is None:
            return planes
        landmarks = torch.where(flip.view(-1, 1, 1) < 0, landmarks[:, MIRRORED], landmarks)
        u, v = landmarks[..., :1, None] * across, landmarks[..., 1:, None] * down
        spot_x, spot_y = x + u * cos - v * sin, y + u * sin + v * cos
        width = (size * 0.055).clamp(min=0.03) * torch.tensor(_SHARPNESS, device=self.device).view(
            1, -1, 1, 1
        )
        map_x, map_y = self._grid(SIDE // 4)
        spots = (-((map_x - spot_x) ** 2 + (map_y - spot_y) ** 2) / (2 * width**2)).exp().nan_to_num(0)
        return planes, spots, flip

    def shoot(self, figures, others, doodles):
        """`figures` and `others` are drawings, landmarks and facings; calling `doodles` gives drawings."""
        is_close = self.chance(0.68)
        size = torch.lerp(self.spread(0.18, 1.0), self.uniform(0.72, 1.02), is_close)
        room = (1.04 - size) * (1 - 0.4 * is_close)
        x, y = self.uniform(-1, 1) * room, self.uniform(-1, 1) * room
        tilt = self.gauss(0.06) * (1 + 2.5 * self.chance(0.1))
        page, spots, flip = self.placed(figures[0], size, x, y, tilt, figures[1])
        shown = self.chance(0.94)
        page, spots = page * shown, spots * shown
        facing = torch.where((shown * is_close).flatten() > 0, figures[2] * flip.flatten() + 1, -100).long()

        def fits(planes, share):
            taken = max_pool2d(max_pool2d(page[:, 4:], 4), 3, 1, 1)
            return self.chance(share) * ((taken * max_pool2d(planes[:, 4:], 4)).amax((2, 3), True) < 0.1)

        other, other_spots, _ = self.placed(
            others[0],
            size * self.uniform(0.4, 1.1),
            self.uniform(-1.1, 1.1),
            y + self.gauss(0.3),
            -tilt,
            others[1],
        )
        kept = fits(other, 0.3)
        page, spots = page + other * kept, spots + other_spots * kept
        for number in range(_DOODLES):
            places = self.uniform(-1.1, 1.1), self.uniform(-1.1, 1.1)
            doodle = self.placed(doodles(), self.spread(0.1, 0.55), *places, self.gauss(0.15))
            if number == 0:  # A page may hold one large thing that is no figure.
                doodle = torch.lerp(self.placed(doodles(), size, x, y, tilt), doodle, shown)
            page = page + doodle * fits(doodle, 0.45)
        picture = self._photographed(page[:, :3].clamp(0, 1), page[:, 4:].clamp(0, 1))
        return picture, spots.clamp(max=1), page[:, 3:].clamp(0, 1), facing

    def _photographed(self, ink, cover):
        ink = torch.lerp(ink, ink.mean(1, True), self.chance(0.06))
        swapped = ink[:, torch.randperm(3).tolist()]
        ink = torch.lerp(ink, swapped, self.chance(0.3))
        ink = torch.lerp(ink, max_pool2d(ink, 3, 1, 1), self.chance(0.12) * self.uniform(0, 0.7))
        ink = (1 - (1 - ink).clamp(min=1e-3) ** self.spread(0.6, 2.2)) * self.uniform(0.55, 1.25).clamp(max=1)
        is_photo = self.chance(0.7)
        paper = 1 - self.chance(0.1) * self.uniform(0, 0.5, 3)
        paper = torch.lerp(paper, self.uniform(0, 1, 3), self.chance(0.04) * (1 - cover))
        picture = paper * self._blemishes(is_photo) * (1 - ink)
        picture = self._on_a_table(picture, cover, is_photo)
        light = (
            1
            + self.noise(3) * self.uniform(0, 0.1)
            + self.along(self.uniform(0, 6.3)) * self.uniform(0, 0.15)
        )
        edge = (self.noise(3) + 0.25 * self.noise(7) - self.uniform(0, 1)) * self.spread(3, 60)
        light = light * (1 - self.chance(0.35) * self.uniform(0.05, 0.5) * edge.sigmoid())
        warmth = torch.tensor([1, 0, -1], device=self.device).view(1, 3, 1, 1) * (0.03 + self.gauss(0.06))
        light = light * self.uniform(0.45, 1.05) * (1 + warmth + self.gauss(0.02, 3))
        picture = picture * torch.lerp(self.uniform(0.94, 1.1).expand_as(light), light, is_photo)
        soft = avg_pool2d(picture, 3, 1, 1, count_include_pad=False)
        picture = torch.lerp(picture, soft, self.chance(0.5) * self.uniform(-0.8, 1))
        grain = self.noise(SIDE) + self.noise(90) * self.uniform(0, 1) + self.noise(100, 3) * 0.3
        return (picture + grain * self.spread(0.002, 0.03) * self.chance(0.75)).clamp(0, 1)

    def _blemishes(self, is_photo):
        """Ruled lines, creases, smudges and specks."""
        angle, gap = self.gauss(0.04) + math.pi / 2 * self.chance(0.8), self.spread(0.04, 0.25)

        def ruled(angle):
            off = ((self.along(angle) / gap + self.uniform(0, 1)) % 1 - 0.5).abs() * gap
            return (1 - off / self.uniform(0.005, 0.01)).clamp(min=0)

        rules = torch.maximum(ruled(angle), ruled(angle + math.pi / 2) * self.chance(0.3))
        blue = torch.tensor([1, 0.7, 0.3], device=self.device).view(1, 3, 1, 1)
        dark = (
            rules
            * self.chance(0.13)
            * self.uniform(0.1, 0.55)
            * torch.lerp(blue, blue.mean(), self.chance(0.3))
        )
        for _ in range(2):
            off = (
                self.along(self.uniform(0, 6.3))
                - self.uniform(0, 1.1)
                + self.noise(5) * self.uniform(0, 0.06)
            )
            fold = (-off.abs() / torch.where(off > 0, self.spread(0.005, 0.2), 0.005)).exp()
            dark = dark + fold * (self.noise(4) + 0.5).clamp(0, 1) * self.chance(0.25) * self.uniform(
                0.03, 0.35
            )
        smudges = (
            (self.noise(14) + self.noise(50) * 0.5 - 1.6).clamp(0, 1)
            * self.uniform(0, 0.2)
            * self.chance(0.3)
        )
        specks = (self.noise(110) - self.uniform(2.7, 3.6)).clamp(0, 0.4) * 2 * self.chance(0.4)
        mottle = self.noise(20) * self.uniform(0, 0.02) * is_photo
        return (1 - dark - smudges - specks + mottle).clamp(min=0)

    def _on_a_table(self, picture, cover, is_photo):
        """The sheet's edges lie outside all that is drawn on it. An empty page may be all table."""
        beyond = torch.full_like(cover, -9)
        angle = self.gauss(0.07)
        for side in range(4):
            off = self.along(angle + side * math.pi / 2 + self.gauss(0.03)) + self.noise(4) * self.uniform(
                0, 0.008
            )
            drawn = torch.where(cover > 0.1, off, -1.5).amax((2, 3), True)
            edge = drawn + self.spread(0.01, 0.7) + 9 * self.chance(0.3)
            beyond = torch.maximum(beyond, off - edge)
        beyond = beyond - 9 * self.chance(0.5)
        stripes = (self.along(self.uniform(0, 6.3)) * self.spread(8, 150) + self.noise(5) * 3).sin()
        texture = sum(
            each * self.spread(0.02, 0.4) * self.chance(0.5)
            for each in (stripes, self.noise(6), self.noise(30), self.noise(90), self.noise(4, down=70))
        )
        table = self.uniform(0.05, 0.9) * (1 + self.gauss(0.18, 3)) * (1 + texture)
        for cells in (4, 7, 16):
            things = ((self.noise(cells) - self.uniform(0.4, 1.5)) * 25).sigmoid() * self.chance(0.25)
            table = torch.lerp(table, self.uniform(0, 1, 3) * (1 + self.noise(8) * 0.15), things)
        is_lid = torch.maximum((1 - is_photo) * self.chance(0.8), self.chance(0.12))
        table = torch.lerp(table, self.uniform(0.85, 1.2).expand_as(table), is_lid)
        rim = (-((beyond / self.spread(0.003, 0.015)) ** 2)).exp() * (self.noise(4) + 0.6).clamp(0, 1)
        picture = torch.lerp(picture * (1 - is_lid * self.uniform(0, 0.07)), table, (beyond * 250).sigmoid())
        return picture * (1 - rim * self.chance(0.6) * self.uniform(0.1, 0.9))
