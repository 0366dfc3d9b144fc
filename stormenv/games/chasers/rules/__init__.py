"""The rules of chasers, by topic. `turn` is the order of play."""
