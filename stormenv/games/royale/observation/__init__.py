"""What an agent sees of royale. No rule depends on it."""
