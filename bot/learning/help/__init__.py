"""Looking things up: /help and /glossary."""
