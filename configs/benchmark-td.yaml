# The benchmark's reference entry `td`: value learning, one action at a time. Each task sets the game and the steps.
algorithm: td
search: {budget: 500, width: 1}
td:
  n_envs: 256
  window: 2
  reuse: 1.5
  learning_rate: {start: 3e-3, end: 0}
  td_lambda: {start: 0.92, end: 0.7}
  exploration: 0.005
  averaging: 0.5
  search: {horizon: 1, width: 0}
