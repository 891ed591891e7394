"""Convolution, and a small network that is built from it."""
