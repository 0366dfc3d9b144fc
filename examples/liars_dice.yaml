# Self-play on liar's dice, from the project's folder. A strong entropy bonus that fades keeps self-play from cycling.
imports: examples/liars_dice.py
game: liars_dice
total_steps: 3e6
checkpoint_every: 3e6
threads: 1
policy: {kind: mlp, hidden: [128, 128]}
ppo:
  n_envs: 2048
  n_steps: 8
  n_epochs: 2
  batch_size: 2048
  learning_rate: {start: 3e-3, end: 0}
  ent_coef: {start: 0.2, end: 0.04}
  gae_lambda: 0.9
evaluation: {games: 2000, opponents: [random]}
