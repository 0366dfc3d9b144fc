# Riders' `crossroads` by self-play from nothing, mostly with two players. docs/agents.md gives its result.
game: riders
players: [2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 4]
total_steps: 8e6
checkpoint_every: 2e6
policy: {hidden: [128]}
ppo: {n_envs: 384, ent_coef: {start: 0.08, end: 0}}
critic: {td_lambda: {start: 0.9, end: 0.7}}
evaluation: {games: 200, opponents: [greedy]}
