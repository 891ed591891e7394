"""Neural networks in plain NumPy, written to be read in this order:

1. start_here.py: one whole network on one page. The tests hold it equal to mlp/.
2. parts/: activations, losses, optimizers, dropout and batch_norm, each beside its derivative.
3. mlp/: the network that the lessons train. Read parameters, network, then training.
4. As you need them: data/, gradients/ (descent, and backpropagation), images/, embeddings/
   and transformer/.

In mlp/, arrays are (runs, examples, neurons). Runs are separate networks that train in one pass.
"""
