"""Notebooks in which learners write the code, and the reading of those that they hand in."""
