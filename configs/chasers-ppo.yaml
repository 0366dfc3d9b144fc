# Chasers' `standard` by self-play from nothing. A team must explore more than the default entropy bonus lets it.
game: chasers
total_steps: 7e6
checkpoint_every: 3.5e6
policy: {hidden: [128]}
ppo: {ent_coef: {start: 0.35, end: 0}}
