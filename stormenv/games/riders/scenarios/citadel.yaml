# Two guilds storm a keep from opposite sides. It has figures of its own, as any rules file can.
format: 1

map: |2
     a b c d e f g h i
    +-+-+-+-+-+-+-+-+-+
  1 |. . . . . . . . .|
    + + + +-+D+-+ + + +
  2 |. .|.|. . .|. . .|
    + + + + + + + + + +
  3 |. . .D. . .D. . .|
    + + + + + + + + + +
  4 |. . .|. . .|.|. .|
    + + + +-+D+-+ + + +
  5 |. . . . . . . . .|
    +-+-+-+-+-+-+-+-+-+
starts: [[a3, a2], [i3, i4]]
monsters:
  - {kind: wolf, space: c1}
  - {kind: wolf, space: g5}
  - {kind: archer, space: d4}
  - {kind: archer, space: f2}
  - {kind: ogre, space: e3}
relics: [e3, e3]
spawns: [e1, e5]
portals: [[a5, i1]]

rival_kills: 2
hunt: 2
quests_to_win: 3

heroes:
  knight: {defense: 3, life: 5, cards: [lance, shield]}
  witch: {defense: 1, life: 4, ability: fury, cards: [hex, leech]}
  thief: {defense: 2, life: 3, ability: stealth, cards: [dagger, dart]}
cards:
  lance: {attack: melee 4}
  shield: {defense: 1}
  hex: {attack: ranged 3}
  leech: {attack: melee 2, drains: true}
  dagger: {attack: melee 2, rerolls: 1}
  dart: {attack: ranged 2}
mounts:
  boar: {life: 4, attack: melee 3}
  griffin: {life: 3, attack: ranged 3}
bestiary:
  wolf: {life: 2, overkill: 3, move: 3, attack: melee 2}
  archer: {life: 1, overkill: 2, move: 0, attack: ranged 3}
  ogre: {life: 5, overkill: 7, defense: 1, move: 1, attack: melee 4, coins: 4}
