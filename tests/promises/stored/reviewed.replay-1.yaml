# A stormenv replay. `stormenv replay FILE` checks it and tells it in words.
format: 1
game: chasers-v0
options:
  num_players: 2
  preset: "mini"
  sheets: [[5, 2, 4, 3], [2, 5, 6, 3]]
  start_proximity: 2
  time_checks_to_end: 3
  knockouts_to_die: 3
  bonus: 5
  deck: [{"name": "time_check", "copies": 3, "proximity": [1, 4], "time_check": true}, {"name": "debris", "copies": 3, "proximity": [2, 4], "knockout": "one"}, {"name": "tornado", "copies": 2, "proximity": [3, 4], "knockout": "all"}, {"name": "hail", "copies": 1, "proximity": [2, 4], "damage": "antenna"}, {"name": "swerve", "copies": 1, "proximity": [1, 4], "shift": 2}]
notes:
  seed: 1
moves:
- track
- roll:2
- card:time_check
- roll:1
- keep
- data
- roll:3
- card:time_check
- card:tornado
- track
- roll:5
- data
- roll:6
- card:tornado
- card:swerve
- pass
- data
- roll:5
- drive:away
- roll:6
- card:debris
- card:hail
- victim:1
- fix:antenna
- roll:5
- card:debris
- card:debris
- victim:0
- victim:1
- card:time_check
- card:time_check
