# The reference entry `ppo` of the suite maps-v0. Each task sets the game, the maps and the steps.
policy: {hidden: [128]}
ppo: {n_epochs: 2, learning_rate: {start: 3e-3, end: 0}, ent_coef: {start: 0.08, end: 0, until: 0.7}}
critic: {learning_rate: {start: 3e-3, end: 0}, td_lambda: {start: 0.85, end: 0.6}}
