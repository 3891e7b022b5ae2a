"""One frame as frozen data (the display list), and a film as a source of them (the Reel)."""
