"""What an agent sees of chasers. No rule depends on it."""
