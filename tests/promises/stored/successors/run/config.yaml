format: 1
algorithm: ppo
game: royale-v0
imports: []
rules:
  num_players: 4
  max_hp: 15
  max_walls: 8
  trade_offers: 1
  trade_size: 2
  max_turns: 500
  storm_cost: 2
  location_costs: [1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3, 4, 4, 4, 4]
  location_storm_costs: [2, 2, 2, 2, 3, 3, 3, 3, 4, 4, 4, 4, 5, 5, 5, 5]
  loot_deck: {rare_weapon: 2, epic_weapon: 2, legendary_weapon: 2, scope: 2, bush: 1, stink_bomb: 1, clinger: 2, bouncer: 
      2, med_kit: 1, chug_jug: 1}
  storm_deck: {campfire: 3, location: 3, own_location: 1, dearest: 2, cheapest: 1, go: 1, jail: 1, go_to_jail: 1, surge: 
      2}
  act_before_dice: false
  secret_loot: false
  preset: default
players: null
vary: {}
show_variant: false
observation: vector-v0
max_cycles: null
reward: game
seed: 0
total_steps: 32
checkpoint_every: 1000000
keep_checkpoints: null
init_from: null
threads: 1
device: cpu
opponents: {self: 1.0}
league: {snapshot_every: 1000000, size: 8}
evaluation:
  every: null
  games: 4
  opponents: [random]
  rating_games: 0
callbacks: []
curve_names: {}
policy:
  kind: blocks
  hidden: [2]
  action_width: 1
  channels: 16
  memory: 0
  settings: {}
reward_scale: 1.0
shaping: 0.0
ppo:
  n_envs: 2
  n_steps: 16
  batch_size: 16
  n_epochs: 1
  learning_rate: 0.01
  gamma: 1.0
  gae_lambda: 0.8
  clip_range: 0.2
  clip_range_vf: null
  normalize_advantage: true
  ent_coef: {start: 0.1, end: 0.0, until: 1.0}
  vf_coef: 0.5
  max_grad_norm: 0.5
  target_kl: null
  sequence_length: 16
critic:
  batch_size: 16
  reuse: 1.0
  learning_rate: 0.01
  td_lambda: {start: 0.8, end: 0.5, until: 1.0}
  hidden: [4, 2]
successors: true
luck_weight: 0.2
offers_from: 0.0
imitation: {teacher: heuristic, weight: 0.0}
trades: {judge: expert, weight: 0.0}
