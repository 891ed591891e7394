"""A class's channels: making them, and what each teaches, to whom, and how."""
