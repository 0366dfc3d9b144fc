# The bundled agent for `arena`.
game: riders
rules: {preset: arena}
total_steps: 5e6
checkpoint_every: 2.5e6
threads: 1
opponents: {self: 0.9, greedy: 0.1}
shaping: {start: 1, end: 0}
ppo:
  n_envs: 1024
  n_epochs: 1
  learning_rate: {start: 2e-3, end: 0}
  ent_coef: {start: 0.02, end: 0}
  gae_lambda: 0.85
  vf_coef: 3
evaluation: {games: 600, opponents: [greedy, heuristic]}
