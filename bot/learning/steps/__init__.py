"""A lesson's steps: /start, /next, /hint, and what follows each run."""
