"""The rules of riders, by topic. `turn` is the order of play."""
