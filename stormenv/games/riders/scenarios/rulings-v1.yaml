# What riders-v1 changes in each preset. docs/games/riders.md gives the reasons.
format: 1

crossroads:
  mounts:
    charger: {life: 4, attack: melee 3}
    drake: {life: 3, attack: ranged 3}
arena:
  handicap: 1
  mounts:
    charger: {life: 4, attack: melee 3}
    drake: {life: 3, attack: ranged 3}
