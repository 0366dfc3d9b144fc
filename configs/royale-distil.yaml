# The bundled `ppo-v1`. `ppo-v0` plays better when it looks one action ahead with its critic, and this teaches that play
# to the policy alone. The `outlook` encoding shows it much of what the lookahead sees.
game: royale
rules: {num_players: 4}
observation: outlook
players: [2, 2, 3, 4, 4, 4, 4, 4, 4, 4, 4, 7]
init_from: ppo-v0
seed: 2
total_steps: 4e7
checkpoint_every: 4e6
threads: 1
policy: {hidden: [256, 128]}
opponents: {self: 0.58, heuristic: 0.38, greedy: 0.02, random: 0.02}
imitation:
  teacher: lookahead:ppo-v0
  weight: {start: 0.8, end: 0, until: 0.75}
luck_weight: 0.3
ppo:
  n_envs: 2048
  n_steps: 16
  n_epochs: 1
  batch_size: 2048
  learning_rate: {start: 7e-4, end: 0}
  ent_coef: 0
  vf_coef: 20
evaluation: {every: 4e7, games: 12_000, opponents: [heuristic]}
