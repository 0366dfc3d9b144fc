# The bundled agent, which plays at any table. It starts by imitating `heuristic`.
game: chasers
players: [1, 2, 3, 3, 3, 3, 3, 3, 3, 4]
total_steps: 2.8e7
checkpoint_every: 7e6
threads: 1
policy: {hidden: [256, 128]}
opponents: {self: 0.95, heuristic: 0.05}
imitation:
  teacher: heuristic
  weight: {start: 1, end: 0, until: 0.05}
shaping: 1
ppo:
  n_envs: 2048
  n_steps: 16
  n_epochs: 1
  learning_rate: {start: 2e-3, end: 0}
  ent_coef: {start: 0.06, end: 0}
  gae_lambda: 0.8
  vf_coef: 10
evaluation: {games: 20_000}
