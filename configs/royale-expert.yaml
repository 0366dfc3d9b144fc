# The bundled `expert-v0`, which plays at any table.
algorithm: td
game: royale
players: [2, 2, 3, 4, 4, 4, 4, 4, 4, 6]
total_steps: 6.7e6
checkpoint_every: 1e9
device: auto
value: {hidden: [128, 64]}
td:
  n_envs: 5120
  window: 2
  reuse: 2
  batch_size: 1024
  learning_rate: {start: 2e-3, end: 5e-5}
  td_lambda: {start: 0.8, end: 0.5}
  exploration: 0.03
evaluation: {games: 200, opponents: [heuristic]}
