"""Faces: finding the drawn eyes and mouth, lifting them off the picture, and moving them."""
