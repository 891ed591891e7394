"""#next-word: build a model of names, then look into a real language model."""
