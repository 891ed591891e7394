"""Gradients on a few numbers, where each step can be watched."""
