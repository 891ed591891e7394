"""Words and faces as vectors: learning them, and measuring between them."""
