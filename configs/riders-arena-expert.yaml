# The bundled `expert-v1` for `arena`, from nothing.
algorithm: td
game: riders
rules: {preset: arena}
total_steps: 4e6
checkpoint_every: 1e6
threads: 1
value: {encoding: race, hidden: [128, 64]}
search: {budget: 500, horizon: 2, width: 3, depth: 1, margin: 0.05}
td:
  n_envs: 384
  exact_chance: true
  window: 2
  reuse: 2
  learning_rate: {start: 2.5e-3, end: 0}
  td_lambda: {start: 0.9, end: 0.6}
  exploration: 0.001
  temperature: {start: 0.03, end: 0.005}
  averaging: 0
  search: {horizon: 1, width: 0}
evaluation: {every: 4e6, games: 48, opponents: [greedy]}
