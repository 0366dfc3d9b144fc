# The bundled `expert-v0`, for two to four guilds. Planning costs far more than learning here, so examples are reused.
algorithm: td
game: riders
players: [2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 3, 4]
total_steps: 1.6e6
checkpoint_every: 1e7
device: auto
value: {hidden: [128, 64]}
td:
  n_envs: 960
  n_steps: 32
  window: 8
  reuse: 10
  batch_size: 512
  learning_rate: {start: 1.5e-3, end: 5e-5}
  td_lambda: {start: 0.85, end: 0.65}
  exploration: {start: 0.03, end: 0.015}
  averaging: 0.6
evaluation: {games: 20, opponents: [ppo-v0]}
