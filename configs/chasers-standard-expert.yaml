# The bundled `expert-v1`. It goes on from `expert-v0`, with targets from a search through the dice.
algorithm: td
game: chasers
players: [1, 2, 3, 3, 3, 3, 3, 3, 3, 3, 3, 4]
init_from: expert-v0
total_steps: 4e6
checkpoint_every: 1e6
threads: 1
value: {hidden: [128, 64]}
search: {horizon: 2, playout: 9, width: 0, margin: 0.3}
td:
  n_envs: 1536
  exact_chance: true
  window: 4
  reuse: 4
  batch_size: 1024
  learning_rate: {start: 1.5e-3, end: 0}
  td_lambda: {start: 0.5, end: 0.2}
  exploration: 0.004
  temperature: {start: 0.08, end: 0.03}
  averaging: 0
  search: {horizon: 2, width: 0}
evaluation: {every: 4e6, games: 24}
