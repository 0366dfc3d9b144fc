"""The contract that a game fulfils, and the engine that runs any game through it."""
