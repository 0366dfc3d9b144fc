# The bundled `expert-v0`, which plays at any table.
algorithm: td
game: chasers
players: [1, 2, 3, 3, 3, 3, 3, 3, 3, 4]
total_steps: 1e7
checkpoint_every: 1e9
device: auto
value: {hidden: [256, 128]}
search: {budget: 300}
td:
  n_envs: 2560
  reuse: 4
  window: 8
  learning_rate: {start: 2e-3, end: 2e-5}
  td_lambda: {start: 0.7, end: 0.3}
  exploration: {start: 0.03, end: 0.015}
  averaging: 0.6
  search: {budget: 150, width: 1}
evaluation: {games: 200}
