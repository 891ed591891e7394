"""A table that a teacher gives a channel, and the rows that are held back from it."""
