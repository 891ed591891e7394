"""/ask, which answers from the course's own text."""
