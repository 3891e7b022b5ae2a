"""Files with layers of pixels: Photoshop, OpenRaster and Krita."""
