"""Networks, their checkpoints, and agents that play from one. Nothing here learns."""
