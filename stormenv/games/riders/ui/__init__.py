"""riders in words and pictures."""
