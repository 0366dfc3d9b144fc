# Chasers' `standard` by plain TD(lambda) from nothing, one action at a time.
algorithm: td
game: chasers
players: [1, 2, 3, 3, 3, 3, 3, 3, 3, 3, 3, 4]
total_steps: 1.2e7
checkpoint_every: 1e6
threads: 1
value: {hidden: [128, 64]}
search: {budget: 1500, width: 1}
td:
  n_envs: 3072
  window: 2
  reuse: 2
  batch_size: 1024
  learning_rate: {start: 3e-3, end: 0}
  td_lambda: {start: 0.6, end: 0.2}
  exploration: {start: 0.02, end: 0.01}
  averaging: 0.5
  search: {horizon: 1, width: 1}
evaluation: {every: 1.2e7, games: 24}
