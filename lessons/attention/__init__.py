"""#attention: by hand on three tokens, learned by a tiny transformer, and found in a real one."""
