"""royale: the last player with HP wins."""
