"""Bitmaps and layered pictures, and what a sprite asks of any picture."""
