"""royale in words and pictures."""
