# The first part of the training of `ppo-v2`: `ppo-v1` learns from `expert` to make and answer offers.
game: royale
rules: {num_players: 4}
observation: outlook
players: [2, 3, 4, 4, 4, 4, 4, 7]
init_from: ppo-v1
seed: 3
total_steps: 1e6
checkpoint_every: 1e6
threads: 1
policy: {hidden: [256, 128]}
opponents: {self: 0.6, heuristic: 0.4}
imitation: {teacher: "stormagents.api.teachers:Trader", weight: 1}
luck_weight: 0.3
ppo:
  n_envs: 2048
  n_steps: 16
  n_epochs: 2
  batch_size: 512
  learning_rate: {start: 7e-4, end: 2e-4}
  ent_coef: 0
  vf_coef: 20
evaluation: {every: 1e6, games: 4000, opponents: [heuristic]}
