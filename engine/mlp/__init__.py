"""The multilayer perceptron that the lessons train, many runs at a time."""
