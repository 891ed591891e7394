"""From a person's file to a dataset: its cells, what each column holds, and its split."""
