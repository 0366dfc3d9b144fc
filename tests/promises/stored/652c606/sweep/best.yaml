format: 1
algorithm: ppo
game: chasers
imports: []
rules: {preset: mini}
players: null
vary: {}
observation: vector
max_cycles: null
reward: game
seed: 0
total_steps: 32
checkpoint_every: 32
keep_checkpoints: null
init_from: null
threads: 1
device: cpu
opponents: {self: 1.0}
league: {snapshot_every: 1000000, size: 8}
evaluation:
  every: null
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
reward_scale: null
shaping: 0.0
luck_weight: 1.0
imitation: {teacher: heuristic, weight: 0.0}
trades: {judge: expert, weight: 0.0}
