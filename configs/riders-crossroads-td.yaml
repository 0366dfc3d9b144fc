# Riders' `crossroads` by plain TD(lambda) from nothing, one action at a time.
algorithm: td
game: riders
players: [2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 3, 4]
total_steps: 1.2e7
checkpoint_every: 1e6
threads: 1
value: {hidden: [128, 64]}
search: {budget: 500, width: 2}
td:
  n_envs: 1536
  n_steps: 32
  window: 2
  reuse: 1.5
  learning_rate: {start: 2.5e-3, end: 0}
  td_lambda: {start: 0.92, end: 0.75}
  exploration: {start: 0.006, end: 0.003}
  averaging: 0.5
  search: {horizon: 1, width: 0}
evaluation: {every: 1.2e7, games: 48, opponents: [greedy]}
