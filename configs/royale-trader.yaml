# The second part of the training of `ppo-v2`: `--set init_from=<a run of royale-apprentice.yaml>`.
# The expert's values pay it for good trades. Without the entropy bonus it settles on offers that nobody accepts.
game: royale
rules: {num_players: 4}
observation: outlook
players: [2, 3, 4, 4, 4, 4, 4, 7]
init_from: ppo-v1
seed: 4
total_steps: 1.5e7
checkpoint_every: 2e6
threads: 1
policy: {hidden: [256, 128]}
opponents: {self: 0.3, heuristic: 0.7}
imitation: {teacher: "stormagents.api.teachers:Mover", weight: 1}
trades: {judge: expert-v0, weight: 30}
luck_weight: 0.2
ppo:
  n_envs: 2048
  n_steps: 16
  n_epochs: 1
  batch_size: 1024
  learning_rate: {start: 7e-4, end: 0}
  ent_coef: {start: 0.04, end: 0, until: 0.8}
  vf_coef: 20
evaluation: {every: 1e8, games: 200, opponents: [heuristic]}
