"""ICC colour profiles."""

from __future__ import annotations

from io import BytesIO

import numpy as np
from PIL import Image, ImageCms

from gaffe._base.diagnostics import Fault

# The mode in which a profile of each colour space takes its pixels, and the pictures that it can describe.
_SPACES = {"RGB ": ("RGB", ("RGB", "L")), "GRAY": ("L", ("L",)), "CMYK": ("CMYK", ("CMYK",))}


def to_srgb(image: Image.Image, profile: bytes, name: str) -> Image.Image:
    """An L, RGB or CMYK picture in sRGB. As in a browser, a profile for another colour space is ignored."""
    try:
        source = ImageCms.ImageCmsProfile(BytesIO(profile))
        mode, described = _SPACES.get(source.profile.xcolor_space, ("", ()))
        if image.mode not in described:
            return image
        transform = ImageCms.buildTransform(source, ImageCms.createProfile("sRGB"), mode, "RGB")
    except (OSError, ValueError, ImageCms.PyCMSError):
        raise Fault(f"`{name}` has a damaged colour profile", "export it again as sRGB") from None
    if mode == "RGB" and _changes_nothing(transform):
        return image
    return transform.apply(image.convert(mode))


def _changes_nothing(transform: ImageCms.ImageCmsTransform) -> bool:
    """Most profiles are sRGB itself. Applying one is slow, and its rounding would spoil a key colour."""
    cube = (np.indices((16, 16, 16)).reshape(3, 64, 64).transpose(1, 2, 0) * 17).astype(np.uint8)
    changed = np.asarray(transform.apply(Image.fromarray(cube)), dtype=np.int16)
    return bool(np.abs(changed - cube).max() <= 2)
