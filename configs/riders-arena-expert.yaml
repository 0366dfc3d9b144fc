# The bundled `expert-v0` for `arena`. It learns one action at a time, and plays by planning whole turns.
algorithm: td
game: riders
rules: {preset: arena}
total_steps: 1e7
checkpoint_every: 1e6
threads: 1
search: {budget: 500, width: 2}
td:
  n_steps: 32
  window: 2
  reuse: 1.5
  learning_rate: {start: 3e-3, end: 0}
  td_lambda: {start: 0.9, end: 0.7}
  exploration: {start: 0.005, end: 0.003}
  averaging: 0.5
  search: {horizon: 1, width: 0}
evaluation: {games: 48, opponents: [greedy]}
