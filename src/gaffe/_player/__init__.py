"""`gaffe play`: a film in a window, in real time."""
