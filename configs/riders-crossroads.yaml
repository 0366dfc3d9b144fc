# The bundled agent. It starts by imitating `heuristic`, which is too slow to be a frequent opponent.
game: riders
players: [2, 2, 2, 2, 2, 2, 3, 4]
total_steps: 2.4e7
checkpoint_every: 4e6
threads: 1
policy: {hidden: [256, 128]}
opponents: {self: 0.85, past: 0.12, heuristic: 0.03}
league: {snapshot_every: 4e6, size: 2}
imitation:
  teacher: heuristic
  weight: {start: 1, end: 0, until: 0.04}
shaping: 1
ppo:
  n_envs: 1024
  n_epochs: 1
  learning_rate: {start: 1.2e-3, end: 0}
  ent_coef: {start: 0.025, end: 0}
  gae_lambda: 0.85
  vf_coef: 3
evaluation: {games: 600, opponents: [heuristic]}
