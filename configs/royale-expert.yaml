# The bundled `expert-v1`, from nothing. It learns with no offers, and trades by the values that it learnt.
algorithm: td
game: royale
players: [2, 2, 2, 3, 4, 4, 4, 4, 4, 4, 4, 6]
total_steps: 1.5e7
checkpoint_every: 1.5e6
threads: 1
value: {encoding: race, hidden: [128, 64]}
search: {width: 1}
td:
  n_envs: 3072
  exact_chance: true
  window: 3
  reuse: 2
  batch_size: 1024
  learning_rate: {start: 2.5e-3, end: 0}
  td_lambda: {start: 0.9, end: 0.6}
  averaging: 0
evaluation: {every: 1.5e7, games: 100, opponents: [greedy]}
