"""Cues to samples, and captions to subtitles."""
