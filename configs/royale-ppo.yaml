# Royale by self-play from nothing, at tables of every size. docs/agents.md gives its result.
game: royale
rules: {num_players: 4}
players: [2, 2, 2, 4, 4, 4, 4, 4, 4, 4, 4, 6]
total_steps: 7e6
checkpoint_every: 3.5e6
policy: {hidden: [128]}
offers_from: 0.4
ppo: {n_envs: 768, n_steps: 16, ent_coef: {start: 0.04, end: 0}}
critic: {td_lambda: {start: 0.8, end: 0.4}}
evaluation: {games: 400, opponents: [greedy]}
