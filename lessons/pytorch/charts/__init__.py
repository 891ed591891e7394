"""What the #pytorch lab draws."""
