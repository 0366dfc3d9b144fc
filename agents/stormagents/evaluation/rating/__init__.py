"""One rating on a fixed ladder of agents."""
