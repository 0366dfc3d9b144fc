"""The rules of royale, by topic. `turn` is the order of play."""
