"""chasers in words and pictures."""
