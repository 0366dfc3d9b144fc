game: riders
rules: {preset: arena}
total_steps: 4e6
checkpoint_every: 1e6
opponents: {self: 0.5, greedy: 0.5}
shaping: {start: 1, end: 0}
ppo:
  n_envs: 1024
  n_steps: 32
  n_epochs: 2
  learning_rate: {start: 1.5e-3, end: 1e-4}
  gae_lambda: 0.9
evaluation: {games: 400, opponents: [greedy, heuristic]}
