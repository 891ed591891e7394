"""The home card and /progress."""
