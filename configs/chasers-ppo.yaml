# Chasers' `standard` by self-play from nothing. A team must explore more than the default entropy bonus lets it.
game: chasers
total_steps: 3e6
checkpoint_every: 1.5e6
policy: {hidden: [128]}
ppo: {ent_coef: {start: 0.35, end: 0}}
