# The second half of the training of `ppo-v0`: `--set init_from=<a run of royale.yaml>`.
# By then the policy hardly explores. A light pull towards the teacher has it try that player's moves again, and it
# keeps those that its critic prefers.
game: royale
rules: {num_players: 4}
players: [2, 2, 3, 4, 4, 4, 4, 4, 4, 4, 4, 7]
init_from: ppo-v0
seed: 1
total_steps: 6e7
checkpoint_every: 1e7
threads: 1
policy: {hidden: [256, 128]}
opponents: {self: 0.58, heuristic: 0.38, greedy: 0.02, random: 0.02}
imitation:
  teacher: stormagents.baselines.royale:without_offers
  weight: {start: 0.15, end: 0, until: 0.9}
luck_weight: 0.3
ppo:
  n_envs: 2048
  n_steps: 32
  n_epochs: 1
  batch_size: 2048
  learning_rate: {start: 6e-4, end: 0}
  ent_coef: {start: 0.02, end: 0}
  vf_coef: 20
evaluation: {games: 12_000, opponents: [heuristic]}
