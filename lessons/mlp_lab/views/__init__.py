"""What the lab says: each reply's text, results and pictures."""
