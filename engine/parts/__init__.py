"""The parts that every network is built from, each beside its derivative."""
