# Four-player royale by value learning, from nothing, in under five minutes on two cores.
algorithm: td
game: royale
total_steps: 5e6
checkpoint_every: 5e6
td:
  n_envs: 2048
evaluation: {games: 200, opponents: [heuristic]}
