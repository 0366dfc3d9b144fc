"""Playing and watching, in a browser or a terminal. Nothing here knows any game."""
