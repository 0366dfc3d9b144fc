# The bundled `expert-v0`, which plays at any table. It learns with no offers, and trades by the values that it learnt.
algorithm: td
game: royale
players: [2, 2, 2, 3, 4, 4, 4, 6]
total_steps: 1e7
checkpoint_every: 5e6
threads: 1
value: {hidden: [128, 64]}
search: {width: 1}
td:
  n_envs: 4096
  window: 2
  reuse: 1.5
  batch_size: 1024
  learning_rate: {start: 3e-3, end: 0}
  td_lambda: {start: 0.8, end: 0.3}
  averaging: 0.5
evaluation: {every: 1e7, games: 100, opponents: [heuristic]}
