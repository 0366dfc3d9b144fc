format: 1
algorithm: ppo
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
opponents: {self: 1.0}
league: {snapshot_every: 1000000, size: 8}
evaluation:
  every: 8
  games: 6
  opponents: [random]
  rating_games: 0
callbacks: []
curve_names: {}
policy:
  kind: blocks
  hidden: [4]
  action_width: 2
  channels: 16
precision: float32
ppo: {n_envs: 4, n_steps: 8, batch_size: 16, n_epochs: 1, learning_rate: 0.001, gamma: 1.0, gae_lambda: 0.9, clip_range: 
    0.2, clip_range_vf: null, normalize_advantage: true, ent_coef: 0.01, vf_coef: 0.5, max_grad_norm: 0.5, target_kl: 
    null, sequence_length: 16}
reward_scale: 0.0625
shaping: 0.0
luck_weight: 1.0
imitation: {teacher: heuristic, weight: 0.0}
trades: {judge: expert, weight: 0.0}
