"""The quiz and its reviews."""
