"""One frame as frozen data (the Layup), and a film as a source of them (the Reel)."""
