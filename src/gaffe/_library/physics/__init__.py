"""Crowds and physics: the nodes that are simulated."""
