# The reference entry `ppo` of the suite partners-v0: self-play. Each task sets the game and the steps.
# It is model-free, since a successor shows a random guess at the partner's sheet and not the team's convention.
successors: false
policy: {hidden: [128]}
ppo: {n_envs: 128, batch_size: 512, ent_coef: {start: 0.35, end: 0}}
