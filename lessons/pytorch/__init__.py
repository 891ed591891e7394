"""The #pytorch lesson: tensors, nn.Sequential and the training loop."""
