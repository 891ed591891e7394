"""`make bench`. Name some parts to run only those."""

import sys
from importlib import import_module

PARTS = (
    "training",
    "language",
    "digits",
    "why",
    "hand_ins",
    "charts",
    "gifs",
    "steps",
    "estimates",
    "job_estimates",
    "burst",
    "heavy_burst",
    "scaling",
    "memory",
    "peaks",
    "cluster",
)

for part in sys.argv[1:] or PARTS:
    import_module(f"tests.benchmarks.{part}").main()
