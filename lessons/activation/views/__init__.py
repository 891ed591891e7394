"""What #activation says."""
