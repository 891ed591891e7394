"""The charts of #attention."""
