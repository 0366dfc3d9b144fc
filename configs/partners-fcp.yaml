# The reference entry `fcp` of the suite partners-v0: fictitious co-play, with the task's population as its partners.
# `random` stands for their untrained checkpoints.
successors: false
policy: {hidden: [128]}
ppo: {n_envs: 128, batch_size: 512, ent_coef: {start: 0.35, end: 0}}
opponents: {partner0-v0: 1, partner1-v0: 1, partner2-v0: 1, partner3-v0: 1, random: 0.5}
