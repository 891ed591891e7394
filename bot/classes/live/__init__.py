"""A live question: vote, discuss, vote again, then run the experiment."""
