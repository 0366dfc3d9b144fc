# The benchmark's reference entry `sb3`: sb3-contrib's MaskablePPO. Each task sets the game and the steps.
algorithm: sb3
shaping: 1
policy: {hidden: [64, 64]}
sb3:
  n_envs: 512
  n_steps: 8
  batch_size: 512
  n_epochs: 2
  learning_rate: {start: 2e-3, end: 0}
  gamma: 1
  gae_lambda: 0.9
  ent_coef: 0.01
