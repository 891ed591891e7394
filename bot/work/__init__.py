"""Training and drawing, away from the process that answers Discord."""
