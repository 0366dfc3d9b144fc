# The benchmark's reference entry `ppo`: the defaults, in shorter rounds. Each task sets the game and the steps.
policy: {hidden: [128]}
ppo: {n_steps: 16, batch_size: 512}
