"""A lesson's script: its format, and how a learner is led through it."""
