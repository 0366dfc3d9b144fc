# The bundled `expert-v1`. The optimum is known here, so `evaluate.py --exact` checks the learner.
algorithm: td
game: chasers
rules: {preset: mini}
total_steps: 1e6
checkpoint_every: 1e6
threads: 1
value: {hidden: [128, 64]}
td:
  n_envs: 256
  exact_chance: true
  window: 1
  batch_size: 256
  learning_rate: {start: 3e-3, end: 0}
  td_lambda: {start: 0.7, end: 0.2}
  exploration: 0.025
  averaging: 0
evaluation: {games: 200}
