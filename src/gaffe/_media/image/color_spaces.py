"""Brings a picture's colours to 8-bit sRGB, from an ICC profile or from stated primaries and a curve."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from io import BytesIO
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageCms

from gaffe._base.bitmap import Pixels
from gaffe._base.diagnostics import Fault

DeepSamples = NDArray[np.uint16]
# From stored values to light, with 1 as the white of paper.
_Curve = Callable[[Any], Any]
# The x and y of white, red, green and blue.
_Primaries = tuple[float, ...]

_PIXELS_AT_ONCE = 1 << 16
_D50, _D65 = (0.3457, 0.3585), (0.3127, 0.3290)
_P3 = 0.680, 0.320, 0.265, 0.690, 0.150, 0.060
_SRGB = *_D65, 0.640, 0.330, 0.300, 0.600, 0.150, 0.060
_BRADFORD = np.array([[0.8951, 0.2664, -0.1614], [-0.7502, 1.7135, 0.0367], [0.0389, -0.0685, 1.0296]])
# Light above this share of white is compressed, so that the highlights of an HDR picture keep their detail.
_KNEE = 0.8
# The mode in which a profile of each colour space takes its pixels, and the pictures that it can describe.
_PROFILE_MODES = {"RGB ": ("RGB", ("RGB", "L")), "GRAY": ("L", ("L",)), "CMYK": ("CMYK", ("CMYK",))}


class ColorSpace(Protocol):
    def to_srgb(self, image: Image.Image, deep: Callable[[], DeepSamples | None]) -> Image.Image:
        """`image` is L, RGB or CMYK. `deep` gives its samples at 16 bits, if the file has so many."""


@dataclass(frozen=True)
class Profile:
    """An ICC profile. As in a browser, one for another kind of picture is ignored."""

    data: bytes
    name: str
    warn: Callable[[Fault], None]

    def to_srgb(self, image: Image.Image, deep: Callable[[], DeepSamples | None]) -> Image.Image:
        try:
            source = ImageCms.ImageCmsProfile(BytesIO(self.data))
            mode, described = _PROFILE_MODES.get(source.profile.xcolor_space, ("", ()))
            if image.mode not in described:
                return image
            transform = ImageCms.buildTransform(source, ImageCms.createProfile("sRGB"), mode, "RGB")
        except (OSError, ValueError, ImageCms.PyCMSError):
            message = f"`{self.name}` has a damaged colour profile, and is drawn as sRGB"
            self.warn(Fault(message, "if its colours look wrong, export it again"))
            return image

        def convert(samples: Pixels) -> Pixels:
            return np.asarray(transform.apply(Image.fromarray(samples).convert(mode)))

        if mode != "CMYK":
            # Most profiles are sRGB itself. Applying one is slow, and its rounding would spoil a key colour.
            cube = (np.indices((16, 16, 16)).reshape(3, 64, 64).transpose(1, 2, 0) * 17).astype(np.uint8)
            if np.abs(convert(cube).astype(int) - cube).max() <= 2:
                return image
            # A nearly linear profile spreads the darkest steps of 8 bits into bands.
            greys = convert(np.arange(256, dtype=np.uint8)[None]).astype(int)
            if np.diff(greys, axis=1).max() > 2 and (samples := deep()) is not None:
                return _in_strips(samples, lambda strip: _interpolated(convert, strip))
        return transform.apply(image.convert(mode))


@dataclass(frozen=True)
class _Stated:
    primaries: _Primaries
    curve: _Curve

    def to_srgb(self, image: Image.Image, deep: Callable[[], DeepSamples | None]) -> Image.Image:
        if self == _Stated(_SRGB, _srgb_curve):
            return image
        matrix = np.linalg.solve(_cones(_SRGB), _cones(self.primaries)).T.astype(np.float32)
        samples = np.asarray(image) if (deeper := deep()) is None else deeper
        light = self.curve(np.linspace(0, 1, 256**samples.itemsize)).astype(np.float32)
        # The sRGB value of each of 65,536 equal steps of light.
        encoded = np.searchsorted(_srgb_curve((np.arange(255) + 0.5) / 255), np.linspace(0, 1, 65536))

        def convert(strip: Any) -> Any:
            mixed = np.broadcast_to(light[strip], (*strip.shape[:2], 3)) @ matrix
            if light[-1] > 1.01:
                peak = np.maximum(mixed.max(axis=2, keepdims=True), _KNEE)
                mixed *= (1 - (1 - _KNEE) ** 2 / (peak + 1 - 2 * _KNEE)) / peak
            return encoded[(np.clip(mixed, 0, 1) * 65535 + 0.5).astype(np.uint16)]

        return _in_strips(samples, convert)


def of_gamma(gamma: float, primaries: _Primaries = _SRGB) -> ColorSpace:
    """Light is the stored value to the power of `gamma`. By 2.2 with sRGB's primaries, writers mean sRGB."""
    is_usable = min(primaries[1::2]) > 0 and abs(np.linalg.det(_chromaticities(primaries)[:, 1:])) > 0.01
    primaries = primaries if is_usable else _SRGB
    is_srgb = abs(gamma - 2.2) < 0.1 and np.allclose(primaries, _SRGB, atol=0.005)
    return _Stated(_SRGB, _srgb_curve) if is_srgb else _Stated(primaries, _power(gamma))


def linear_with_primaries_of(profile: bytes) -> ColorSpace:
    """For files of floats, which hold light itself. An RGB profile's primaries are relative to D50."""
    with suppress(OSError, ValueError, TypeError, ImageCms.PyCMSError):
        read: Any = ImageCms.ImageCmsProfile(BytesIO(profile)).profile
        colorants = read.red_colorant, read.green_colorant, read.blue_colorant
        return of_gamma(1, (*_D50, *(value for each in colorants for value in each[1][:2])))
    return of_gamma(1)


def of_code_points(primaries: int, transfer: int) -> ColorSpace:
    """By their numbers in ITU-T H.273. One that is unspecified or unknown is taken as sRGB's."""
    return _Stated(_PRIMARIES.get(primaries, _SRGB), _CURVES.get(transfer, _srgb_curve))


def _in_strips(samples: Any, convert: Callable[[Any], Any]) -> Image.Image:
    """`convert` takes rows × width × 1 or 3, and gives RGB from 0 to 255."""
    height, width = samples.shape[:2]
    result, rows = np.empty((height, width, 3), np.uint8), 1 + _PIXELS_AT_ONCE // width
    for top in range(0, height, rows):
        result[top : top + rows] = convert(np.atleast_3d(samples[top : top + rows]))
    return Image.fromarray(result)


def _interpolated(convert: Callable[[Pixels], Pixels], samples: DeepSamples) -> Any:
    """Pillow applies a profile only to 8 bits, so a colour is weighed from the four such around it."""
    whole, rest = np.divmod(np.broadcast_to(samples, (*samples.shape[:2], 3)), 257)
    cuts = np.pad(np.sort(rest), ((0, 0), (0, 0), (1, 1)), constant_values=((0, 0), (0, 0), (0, 257)))
    total = np.full(whole.shape, 128, np.uint32)
    for low, high in ((cuts[..., [index]], cuts[..., [index + 1]]) for index in range(4)):
        total += (high - low) * convert((whole + (rest > low)).astype(np.uint8))
    return total // 257


def _chromaticities(primaries: _Primaries) -> Any:
    x, y = np.reshape(primaries, (4, 2)).T
    return np.array([x, y, 1 - x - y])


def _cones(primaries: _Primaries) -> Any:
    """From linear RGB to Bradford's cone responses, scaled so that white is (1, 1, 1)."""
    responses = _BRADFORD @ _chromaticities(primaries)
    white, colors = responses[:, 0], responses[:, 1:]
    return colors * np.linalg.solve(colors, white) / white[:, None]


def _power(gamma: float) -> _Curve:
    return lambda stored: stored**gamma


def _srgb_curve(stored: Any) -> Any:
    return np.where(stored <= 0.04045, stored / 12.92, ((stored + 0.055) / 1.055) ** 2.4)


def _pq_curve(stored: Any) -> Any:
    """SMPTE ST 2084, with white at 203 cd/m², as ITU-R BT.2408 has it."""
    root = stored ** (32 / 2523)
    return (
        (np.maximum(root - 107 / 128, 0) / (2413 / 128 - 2392 / 128 * root)) ** (8192 / 1305) * 10_000 / 203
    )


def _hlg_curve(stored: Any) -> Any:
    """Hybrid log-gamma on a display of 1,000 cd/m², with the same white."""
    high = (np.exp((stored - 0.55991073) / 0.17883277) + 0.28466892) / 12
    return np.where(stored <= 0.5, stored**2 / 3, high) ** 1.2 * 1000 / 203


_PRIMARIES: dict[int, _Primaries] = {
    4: (0.310, 0.316, 0.67, 0.33, 0.21, 0.71, 0.14, 0.08),
    5: (*_D65, 0.64, 0.33, 0.29, 0.60, 0.15, 0.06),
    **dict.fromkeys((6, 7), (*_D65, 0.630, 0.340, 0.310, 0.595, 0.155, 0.070)),
    9: (*_D65, 0.708, 0.292, 0.170, 0.797, 0.131, 0.046),
    11: (0.314, 0.351, *_P3),
    12: (*_D65, *_P3),
}
VIDEO_CURVES = 1, 6, 14, 15
_CURVES: dict[int, _Curve] = {
    **dict.fromkeys(VIDEO_CURVES, _power(2.4)),
    4: _power(2.2),
    5: _power(2.8),
    8: _power(1),
    16: _pq_curve,
    17: _power(2.6),
    18: _hlg_curve,
}
