"""Exercises, each with an experiment of its own."""
