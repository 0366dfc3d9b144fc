# Four-player royale by sb3-contrib's own MaskablePPO and MlpPolicy: the baseline that other algorithms are set beside.
algorithm: sb3
game: royale
rules: {num_players: 4}
total_steps: 2e6
checkpoint_every: 5e5
opponents: {self: 0.3, random: 0.5, greedy: 0.2}
shaping: 1
policy: {hidden: [128, 128]}
sb3:
  n_envs: 512
  n_steps: 8
  batch_size: 512
  n_epochs: 4
  learning_rate: {start: 1e-3, end: 0}
  gamma: 1
  gae_lambda: 0.9
  ent_coef: 0.01
