# Small enough to solve, so `evaluate.py --exact` grades the result against perfect play.
game: chasers
rules: {preset: mini}
total_steps: 8e6
checkpoint_every: 2e6
ppo:
  n_envs: 1024
  n_steps: 32
  n_epochs: 2
  learning_rate: {start: 2e-3, end: 0}
  ent_coef: {start: 0.03, end: 0}
  gae_lambda: 0.8
evaluation: {games: 10_000}
