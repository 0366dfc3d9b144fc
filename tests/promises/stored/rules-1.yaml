format: 1
map: |2
     a b c
    +-+-+-+
  1 |. .D.|
    + +-+ +
  2 |. . .|
    +-+-+-+
starts: [[a1, a2], [c2, c1]]
monsters: [{kind: orc, space: b2}]
hunt: 1
quests_to_win: 2
