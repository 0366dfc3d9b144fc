# Riders' `arena` by self-play from nothing.
game: riders
rules: {preset: arena}
total_steps: 4e6
checkpoint_every: 2e6
policy: {hidden: [128]}
critic: {td_lambda: {start: 0.85, end: 0.6}}
evaluation: {games: 200, opponents: [greedy]}
