"""/ask and /glossary."""
