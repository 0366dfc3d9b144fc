"""A table to sit at, in a browser or a terminal. Nothing here knows any game."""
