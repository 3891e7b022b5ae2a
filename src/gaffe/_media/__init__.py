"""Readers of what a script names: pictures, paths, fonts, text, sounds, mouth cues, skeletons and motions."""
