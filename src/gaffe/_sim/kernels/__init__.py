"""The compiled inner loops of simulations. numba is slow to load, so the first step imports them."""
