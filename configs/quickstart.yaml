# Four-player royale by self-play from nothing, in a few minutes. docs/agents.md gives its result.
game: royale
rules: {num_players: 4}
total_steps: 2e6
policy: {hidden: [128]}
ppo: {ent_coef: {start: 0.04, end: 0}}
evaluation: {games: 200}
