# The bundled `expert-v1`. It goes on from `expert-v0` with no offers, and trades by the values that it learnt.
algorithm: td
game: royale
players: [2, 2, 2, 3, 4, 4, 4, 6]
init_from: expert-v0
total_steps: 4e6
checkpoint_every: 1e6
threads: 1
value: {hidden: [128, 64]}
search: {width: 1}
td:
  n_envs: 1024
  exact_chance: true
  window: 2
  reuse: 2
  batch_size: 1024
  learning_rate: {start: 1.5e-3, end: 0}
  td_lambda: {start: 0.8, end: 0.6}
  averaging: 0
evaluation: {every: 4e6, games: 100, opponents: [greedy]}
