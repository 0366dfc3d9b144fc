# Four-player royale by value learning, from nothing. docs/agents.md gives its time and its result.
algorithm: td
game: royale
total_steps: 2.4e6
checkpoint_every: 2.4e6
td:
  n_envs: 2048
  window: 2
  reuse: 1.5
  learning_rate: {start: 3e-3, end: 0}
  td_lambda: {start: 0.8, end: 0.4}
evaluation: {games: 200, opponents: [heuristic]}
