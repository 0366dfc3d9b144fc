# Four-player royale as its rulebook reads, by PPO. It starts by imitating `heuristic`, since random play spends most of
# its steps on the nine offers a turn.
game: royale
rules: {preset: rulebook, num_players: 4}
total_steps: 1.5e6
checkpoint_every: 1.5e6
opponents: {self: 0.5, greedy: 0.5}
imitation:
  teacher: stormagents.baselines.royale:without_offers
  weight: {start: 1, end: 0, until: 0.6}
luck_weight: 0.25
ppo:
  n_envs: 1024
  n_steps: 16
  learning_rate: {start: 1.5e-3, end: 0}
  ent_coef: {start: 0.01, end: 0}
  vf_coef: 5
evaluation: {opponents: [greedy]}
