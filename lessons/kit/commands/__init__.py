"""Commands: how one is declared, typed and read, and those that labs share."""
