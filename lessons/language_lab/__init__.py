"""What the lessons on language models share: distilgpt2, and the rules for its text."""
