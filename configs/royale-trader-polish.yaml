# The last part of the training of `ppo-v2`: `--set init_from=<a run of royale-trader.yaml>`.
game: royale
rules: {num_players: 4}
observation: outlook
players: [2, 3, 4, 4, 4, 4, 4, 7]
init_from: ppo-v1
seed: 5
total_steps: 1.4e7
checkpoint_every: 2e6
threads: 1
policy: {hidden: [256, 128]}
opponents: {self: 0.3, heuristic: 0.7}
imitation: {teacher: "stormagents.api.teachers:Mover", weight: 0.7}
trades: {judge: expert-v0, weight: 60}
luck_weight: 0.2
ppo:
  n_envs: 2048
  n_steps: 16
  n_epochs: 1
  batch_size: 1024
  learning_rate: {start: 6e-4, end: 0}
  ent_coef: {start: 0.02, end: 0, until: 0.7}
  vf_coef: 20
evaluation: {every: 1e8, games: 200, opponents: [heuristic]}
