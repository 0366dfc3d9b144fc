# The second half of the training of the bundled `expert-v0`: `--set init_from=<a run of chasers-standard-td.yaml>`.
# It now plans three decisions ahead and seldom explores, so its values are those of the way that it will play.
algorithm: td
game: chasers
players: [1, 2, 3, 3, 3, 3, 3, 3, 3, 3, 3, 4]
init_from: expert-v0
seed: 1
total_steps: 5e6
checkpoint_every: 1e6
threads: 1
value: {hidden: [128, 64]}
search: {budget: 1000, width: 1}
td:
  n_envs: 3072
  window: 4
  reuse: 4
  batch_size: 2048
  learning_rate: {start: 1e-3, end: 0}
  td_lambda: {start: 0.15, end: 0}
  exploration: 0.008
  averaging: 0.6
  search: {horizon: 3, width: 1}
evaluation: {every: 1.2e7, games: 24}
