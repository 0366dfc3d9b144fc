# The benchmark's reference entry `model-free`: PPO that expands no position. Each task sets the game and the steps.
successors: false
policy: {hidden: [128]}
ppo: {n_envs: 128, batch_size: 512, ent_coef: {start: 0.03, end: 0}}
