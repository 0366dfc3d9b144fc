# Mounted combat alone, for two guilds.
format: 1

map: |2
     a b c d e
    +-+-+-+-+-+
  1 |. .|. . .|
    + + + + + +
  2 |. . . . .|
    + +-+ + + +
  3 |. . . . .|
    + + + +-+ +
  4 |. . . . .|
    + + + + + +
  5 |. . .|. .|
    +-+-+-+-+-+
starts: [[a1, b1], [e5, d5]]

rival_kills: 3
hunt: 0
quests_to_win: 1
