"""Compiles and keeps the kernels of the compositor and of simulations."""
