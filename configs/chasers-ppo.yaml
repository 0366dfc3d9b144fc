# Chasers' `standard` by self-play from nothing, mostly with three players. docs/agents.md gives its result.
game: chasers
players: [1, 2, 3, 3, 3, 3, 3, 3, 3, 3, 3, 4]
total_steps: 6e6
checkpoint_every: 3e6
policy: {hidden: [128]}
ppo: {n_envs: 768, n_steps: 16, ent_coef: {start: 0.3, end: 0}}
critic: {hidden: [128, 64], td_lambda: {start: 0.7, end: 0.3}}
