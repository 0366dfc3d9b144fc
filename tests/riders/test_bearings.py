"""The maps of bearings, which are drawn for all spaces at once, give what a look at each figure in turn gives."""

import itertools

import pytest

import stormenv
from stormenv.conformance import playout
from stormenv.games.riders.rules import board
from stormenv.games.riders.rules.board import distance, door_setting, may_see
from stormenv.jit import new_record

ROW, GAP = "|. . . . .D. . . . .|", "+ + + + + +-+ + + + +"
HALL = "\n".join(
    [
        "   a b c d e f g h i j",
        "  " + "+-" * 10 + "+",
        f"\n  {GAP}\n".join(f"{row} {ROW if row == 8 else ROW.replace('D', ' ')}" for row in range(1, 10)),
        "  " + "+-" * 10 + "+",
    ]
)
WIDE = {
    "map": HALL,
    "starts": [["d7", "e7"], ["f8", "g8"]],
    "monsters": [{"kind": "goblin", "space": space} for space in ("c6", "d8", "h9", "a1")],
    "quests_to_win": 1,
    "hunt": 1,
}
"""Its 90 spaces take two blocks of a map, and play begins where they meet."""


@pytest.mark.parametrize("options", [{}, WIDE])
def test_the_active_hero_s_bearings_are_those_of_a_look_at_each_figure(options):
    game = stormenv.load("riders", max_rounds=3, **options)
    rules, ids = game.rules, game.encoding.layout.ids
    states = [state for seed in range(4) for state in playout(game, seed) if state.to_dict()["phase"] == "act"]
    for state in states:
        record, view = state.record, state.observation(state.to_move)
        here, setting = record.position[record.active], door_setting(record, rules)
        standing = [figure for figure in range(rules.figures) if state.to_dict()["position"][figure] is not None]
        monsters = [record.position[figure] for figure in standing if figure >= rules.first_monster]
        paths = [distance(rules, setting, here, there) for there in monsters]
        seen = [may_see(rules, setting, here, there) for there in monsters]
        guards = sum(path <= 1 and is_seen for path, is_seen in zip(paths, seen, strict=True))
        rivals = [record.position[each] for each in standing if rules.side[each] == 1 - state.to_move]
        expected = {
            "monster": 2 / (2 + min(paths)),
            "guards": guards / (guards + 1),
            "monster_seen": any(seen),
            "rival": 2 / (2 + min(distance(rules, setting, here, there) for there in rivals)),
            "rival_seen": any(may_see(rules, setting, here, there) for there in rivals),
        }
        assert {name: view[ids[f"here:{name}"]] for name in expected} == pytest.approx(
            {k: float(v) for k, v in expected.items()}
        )
    assert len(states) > 5


@pytest.mark.slow
def test_the_shortcut_for_sight_agrees_with_the_walk():
    game, crowd, verdicts = stormenv.load("riders", num_players=4, max_rounds=12), new_record(board.CROWD), set()
    for state in list(playout(game, 0))[50::40]:
        record, rules = state.record, game.rules
        board.survey(record, rules, 0, crowd)
        for space, goal in itertools.product(range(0, 49, 3), range(49)):
            if board.may_see(rules, board.door_setting(record, rules), space, goal):
                verdicts.add(walked := board.line_is_clear(record, rules, crowd, space, goal))
                assert board.is_unobstructed(record, rules, crowd, space, goal) == walked
    assert verdicts == {True, False}
