# The bundled `expert-v0`.
algorithm: td
game: riders
rules: {preset: arena}
total_steps: 1e6
checkpoint_every: 1e7
device: auto
value: {hidden: [128, 64]}
td:
  n_envs: 480
  n_steps: 32
  window: 16
  reuse: 10
  batch_size: 512
  learning_rate: {start: 1.5e-3, end: 5e-5}
  td_lambda: {start: 0.85, end: 0.65}
  exploration: {start: 0.03, end: 0.015}
  averaging: 0.6
evaluation: {games: 20, opponents: [heuristic]}
