# The second half of the training of the bundled `expert-v0`: `--set init_from=<a run of riders-crossroads-td.yaml>`.
# Self-play alone never meets the way that `ppo-v0` plays, and misjudges it.
algorithm: td
game: riders
players: [2, 2, 3, 4]
init_from: expert-v0
seed: 1
total_steps: 8e6
checkpoint_every: 1e6
threads: 1
value: {hidden: [128, 64]}
search: {budget: 500, width: 2}
opponents: {self: 0.7, ppo-v0: 0.3}
td:
  n_envs: 1536
  window: 4
  reuse: 2
  learning_rate: {start: 1e-3, end: 0}
  td_lambda: {start: 0.6, end: 0.4}
  exploration: 0.003
  averaging: 0.5
  search: {horizon: 1, width: 0}
evaluation: {every: 8e6, games: 48, opponents: [greedy]}
