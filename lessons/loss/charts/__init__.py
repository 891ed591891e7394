"""Draws the charts of the #loss lab."""
