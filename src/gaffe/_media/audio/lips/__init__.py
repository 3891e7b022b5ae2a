"""Finds mouth shapes in a sound. Its modules hear 16 kHz mono, and think in steps of 10 ms."""
