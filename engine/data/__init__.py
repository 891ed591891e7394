"""Examples to learn from, and ways to score and compare what was learned."""
