# The first half of the training of `ppo-v0`; royale-polish.yaml is the second. It starts by imitating `heuristic`.
game: royale
rules: {num_players: 4}
players: [2, 2, 2, 3, 4, 4, 4, 4, 4, 4, 4, 7]
total_steps: 5e7
checkpoint_every: 1e7
threads: 1
policy: {hidden: [256, 128]}
opponents: {self: 0.42, past: 0.08, heuristic: 0.45, greedy: 0.025, random: 0.025}
league: {snapshot_every: 1e7, size: 3}
imitation:
  teacher: heuristic
  weight: {start: 1, end: 0, until: 0.084}
luck_weight: 0.25
ppo:
  n_envs: 2048
  n_steps: 32
  n_epochs: 1
  batch_size: 2048
  learning_rate: {start: 1.2e-3, end: 6e-4}
  ent_coef: {start: 0.015, end: 0.0075}
  vf_coef: 20
evaluation: {games: 8000, opponents: [heuristic]}
