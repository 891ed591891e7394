"""Finds the answer to a question among those that the course has written down."""
