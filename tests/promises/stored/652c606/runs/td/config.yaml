format: 1
algorithm: td
game: chasers-v0
imports: []
rules:
  num_players: 2
  preset: mini
  sheets:
  - [5, 2, 4, 3]
  - [2, 5, 6, 3]
  start_proximity: 2
  time_checks_to_end: 3
  knockouts_to_die: 3
  bonus: 5
  deck:
  - name: time_check
    copies: 3
    proximity: [1, 4]
    time_check: true
  - name: debris
    copies: 3
    proximity: [2, 4]
    knockout: one
  - name: tornado
    copies: 2
    proximity: [3, 4]
    knockout: all
  - name: hail
    copies: 1
    proximity: [2, 4]
    damage: antenna
  - name: swerve
    copies: 1
    proximity: [1, 4]
    shift: 2
players: null
vary: {}
observation: vector-v0
max_cycles: null
reward: game
seed: 0
total_steps: 64
checkpoint_every: 32
keep_checkpoints: null
init_from: null
threads: 1
device: cpu
opponents: {self: 1.0, past: 2.0, random: 1.0}
league: {snapshot_every: 32, size: 1}
evaluation:
  every: null
  games: 6
  opponents: [random]
  rating_games: 0
callbacks: []
curve_names: {}
value:
  encoding: value-v0
  hidden: [4]
search: {budget: 2000, horizon: 1000, depth: 0, width: 4, margin: 1000000.0, offers: true, offer_cost: 0.0001, doubt: 
    0.05, least_chance: 0.02, samples: 8}
td:
  n_envs: 4
  n_steps: 8
  batch_size: 512
  window: 1
  reuse: 3.0
  learning_rate: {start: 0.003, end: 0.0003, until: 1.0}
  td_lambda: {start: 0.85, end: 0.6, until: 1.0}
  exploration: 0.01
  averaging: 0.8
  search: {budget: 2000, horizon: 1000, depth: 0, width: 4, margin: 1000000.0, offers: false, offer_cost: 0.0001, doubt: 
      0.05, least_chance: 0.02, samples: 8}
