"""What people are told about their data, and how it is exported and erased."""
