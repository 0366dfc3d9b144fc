"""What an agent sees of riders. No rule depends on it."""
