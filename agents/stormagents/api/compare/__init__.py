"""Training several configs over several seeds, and telling whether they differ."""
