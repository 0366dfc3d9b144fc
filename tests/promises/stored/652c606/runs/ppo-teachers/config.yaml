format: 1
algorithm: ppo
game: royale-v0
imports: []
rules:
  num_players: 3
  max_hp: 4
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
players: [2, 3]
vary: {}
observation: outlook-v0
max_cycles: null
reward: place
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
curve_names: {expert-v0: expert}
policy:
  kind: blocks
  hidden: [2]
  action_width: 1
  channels: 16
precision: float32
ppo: {n_envs: 4, n_steps: 8, batch_size: 16, n_epochs: 1, learning_rate: 0.001, gamma: 1.0, gae_lambda: 0.9, clip_range: 
    0.2, clip_range_vf: null, normalize_advantage: true, ent_coef: 0.01, vf_coef: 0.5, max_grad_norm: 0.5, target_kl: 
    null, sequence_length: 16}
reward_scale: 1.0
shaping: 0.0
luck_weight: 0.3
imitation:
  teacher: stormagents.api.teachers:Trader
  weight: {start: 1.0, end: 0.0, until: 1.0}
trades: {judge: expert-v0, weight: 30.0}
