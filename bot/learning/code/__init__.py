"""Notebooks: getting one, and handing it in."""
