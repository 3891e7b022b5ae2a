"""Simulations, as functions on arrays."""
