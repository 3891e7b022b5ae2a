"""Erases regions from a scenery, and paints in what was likely behind them."""
