"""#loss: squared error, cross-entropy, softmax, and whether a network is as right as it is sure."""
