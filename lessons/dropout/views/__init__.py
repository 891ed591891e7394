"""What #dropout says."""
