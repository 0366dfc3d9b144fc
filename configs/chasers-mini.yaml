# The bundled agent for `mini`, which is small enough to solve: `evaluate.py --exact` grades it against perfect play.
game: chasers
rules: {preset: mini}
total_steps: 2e6
checkpoint_every: 1e6
ppo:
  n_envs: 1024
  n_steps: 16
  learning_rate: {start: 2e-3, end: 0}
  ent_coef: {start: 0.03, end: 0}
  gae_lambda: 0.8
evaluation: {games: 10_000}
