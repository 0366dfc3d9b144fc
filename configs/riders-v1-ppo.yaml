# One policy for any map of riders-v1, by self-play from nothing on 1,000 generated maps. docs/agents.md gives its result.
game: riders-v1
rules: {map_seeds: [0, 999]}
players: [2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 4]
total_steps: 1e7
checkpoint_every: 2.5e6
policy: {hidden: [128]}
ppo: {n_envs: 384, n_epochs: 2, learning_rate: {start: 3e-3, end: 0}, ent_coef: {start: 0.08, end: 0, until: 0.7}}
critic: {learning_rate: {start: 3e-3, end: 0}, td_lambda: {start: 0.85, end: 0.6}}
evaluation: {every: 1e7, games: 200, opponents: [greedy]}
