"""Finding the mistakes in games that have been played."""
