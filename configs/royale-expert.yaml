# The bundled `expert-v0`, which plays at any table: `--set init_from=<a run of royale-td-quick.yaml>`.
algorithm: td
game: royale
players: [2, 2, 2, 3, 4, 4, 4, 6]
seed: 1
total_steps: 3e6
checkpoint_every: 3e6
threads: 1
td:
  n_envs: 2048
  window: 2
  reuse: 1.5
  batch_size: 1024
  learning_rate: {start: 1e-3, end: 0}
  td_lambda: 0.5
evaluation: {games: 200, opponents: [heuristic]}
