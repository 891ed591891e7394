"""A transformer that predicts the next token, built as GPT-2 is.

The same code runs a tiny one that learners train, and distilgpt2 with its 82 million numbers.
Read attention, parameters, network, then training and generation.
"""
