"""The charts of #next-word."""
