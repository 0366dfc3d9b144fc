# Four-player royale in a few minutes. Scripted opponents teach what pure self-play misses, such as that `random`
# accepts bad offers.
game: royale
rules: {num_players: 4}
total_steps: 2.2e6
checkpoint_every: 7.5e5
opponents: {self: 0.3, random: 0.5, heuristic: 0.2}
ppo:
  n_envs: 1024
  n_steps: 16
  n_epochs: 3
  learning_rate: {start: 1.5e-3, end: 0}
  ent_coef: {start: 0.02, end: 0}
  vf_coef: 5
