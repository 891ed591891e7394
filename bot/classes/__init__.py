"""What a teacher does with a class, and what the class does in return."""
