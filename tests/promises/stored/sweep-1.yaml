format: 1
config: run-1/config.yaml
set: {total_steps: 64}
space:
  ppo.n_epochs: [1, 2]
  ppo.learning_rate: {low: 1e-4, high: 1e-2, log: true}
seeds: [0, 1]
trials: 4
