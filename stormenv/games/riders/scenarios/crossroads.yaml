# The default scenario. Every other rules file starts from these figures.
format: 1

map: |2
     a b c d e f g
    +-+-+-+-+-+-+-+
  1 |. . .|. . . .|
    + + + + + + + +
  2 |. . . . . . .|
    + + +-+D+ + + +
  3 |. . . . .|. .|
    + + + + + + +-+
  4 |. .D. . .D. .|
    +-+ + + + + + +
  5 |. .|. . . . .|
    + + + +D+-+ + +
  6 |. . . . . . .|
    + + + + + + + +
  7 |. . . .|. . .|
    +-+-+-+-+-+-+-+
starts: [[a1, b1], [g7, f7], [g1, g2], [a7, a6]]
monsters:
  - {kind: orc, space: e3}
  - {kind: orc, space: e5}
  - {kind: orc, space: c5}
  - {kind: orc, space: c3}
  - {kind: goblin, space: d1}
  - {kind: goblin, space: g4}
  - {kind: goblin, space: d7}
  - {kind: goblin, space: a4}
  - {kind: troll, space: d4}
relics: [d4, d4, d4, d4]
spawns: [d2, f4, d6, b4]
portals: [[d1, d7], [a4, g4]]

rival_kills: 1
hunt: 3
quests_to_win: 3

heroes:
  guardian: {defense: 4, life: 4, cards: [blade]}
  berserker: {defense: 1, life: 5, ability: fury, cards: [parry, drain]}
  scout: {defense: 2, life: 3, ability: stealth, cards: [sling, bolt]}
cards:
  blade: {attack: melee 3}
  parry: {attack: melee 2, defense: 1}
  drain: {attack: ranged 2, drains: true}
  sling: {attack: ranged 2}
  bolt: {attack: ranged 2, rerolls: 1}
mounts:
  charger: {life: 5}
  drake: {life: 3, attack: ranged 3}
upgrades:
  barding: {defense: 1}
  spurs: {rerolls: 1}
bestiary:
  goblin: {life: 1, overkill: 2, defense: 0, move: 1, attack: ranged 2, coins: 1}
  orc: {life: 2, overkill: 3, defense: 0, move: 1, attack: melee 3, coins: 1}
  troll: {life: 4, overkill: 6, defense: 2, move: 2, attack: melee 4, coins: 3}
