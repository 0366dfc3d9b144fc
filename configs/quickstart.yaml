# Four-player royale in a few minutes. Scripted opponents teach what pure self-play misses, such as that `random`
# accepts bad offers.
game: royale
rules: {num_players: 4}
total_steps: 4e6
checkpoint_every: 1e6
opponents: {self: 0.4, random: 0.3, heuristic: 0.3}
