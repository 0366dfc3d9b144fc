# Four-player royale by self-play from nothing, in a few minutes. docs/agents.md gives its result.
game: royale
rules: {num_players: 4}
total_steps: 3e6
policy: {hidden: [128]}
ppo: {n_envs: 512, n_steps: 16, ent_coef: {start: 0.04, end: 0}}
evaluation: {games: 200}
