# Self-play on liar's dice, from the project's folder. A strong entropy bonus that fades keeps self-play from cycling.
imports: examples/liars_dice.py
game: liars_dice
total_steps: 5e6
checkpoint_every: 5e6
threads: 1
policy: {kind: mlp, hidden: [128, 128]}
ppo:
  n_envs: 512
  n_steps: 8
  n_epochs: 1
  batch_size: 1024
  learning_rate: {start: 1.5e-3, end: 0}
  ent_coef: {start: 0.4, end: 0.12}
  normalize_advantage: false
evaluation: {games: 2000, opponents: [random]}
