import numpy as np
import pytest

import stormenv
from stormagents.play.live_game import LiveGame
from stormagents.play.prospects import Forecaster, amounts
from stormagents.play.roster import Roster
from stormenv.replays import Replay

ROSTER = Roster()
HIDDEN_DRAW = ("first:1", "drop:3", "drop:20", "roll:1", "face:bandages", "move", "loot:clinger")


def opened(moves, seats, secret_loot=False, **notes):
    game = stormenv.load("royale", num_players=2, secret_loot=secret_loot)
    return LiveGame.of_replay(ROSTER, Replay(game, moves, {"seats": seats, "seed": 1, **notes}))


def test_an_undo_after_opening_takes_back_a_whole_offer():
    offer = ("offer:+1", "give:1", "ask:3", "send", "reject")
    start = ("first:0", "drop:0", "drop:2", "roll:1", "face:bandages", "move", "claim", "end")
    moves = (*start, "roll:1", "face:bandages", "move", "claim", "end", "roll:3", "face:wall", "move", "loot:bush")
    live = opened((*moves, *offer), ["person", "greedy"])
    live.undo()
    assert live.replay().moves == moves


@pytest.mark.parametrize(
    ("seats", "notes", "expected"),
    [
        (["greedy", "person"], {}, ["greedy", "person"]),
        (["greedy-v0", "runs/mine"], {"agent_seat": 1}, ["greedy", "person"]),
        (["runs/mine", "random"], {}, ["person", "random"]),
    ],
)
def test_taking_over_seats_a_person_in_its_own_seat_beside_the_same_agents(seats, notes, expected):
    assert opened(("first:0", "drop:0"), seats, **notes).seats_to_take_over(0) == expected


def test_an_agent_is_handed_a_sample_of_a_persons_secret():
    class Peeker:
        def act(self, state):
            seen.add(state.to_dict()["face_down"][1][0])
            return state.legal_actions()[0]

    seen = set()
    for seed in range(12):
        live = opened((*HIDDEN_DRAW, "end", "roll:1", "face:wall"), ["greedy", "person"], True, seed=seed)
        live.nodes[-1].choice_of(Peeker())
    assert len(seen) > 1


def test_a_rivals_forced_move_is_waited_for_like_any_other():
    live = opened((*HIDDEN_DRAW[:-1], "loot:med_kit"), ["person", "greedy"], True)
    assert len(live.state.legal_actions()) == 1 and live.waits_for_agent
    live.let_agents_play()
    assert live.waits_for_person


def test_people_at_one_screen_each_see_their_own_log():
    live = opened(HIDDEN_DRAW, ["person", "person"], True)
    assert live.waits_for_handover and "clinger" not in str(live.told(len(HIDDEN_DRAW)))
    with pytest.raises(stormenv.IllegalAction, match="not yet at the screen"):
        live.play(["end"])
    live.hand_over()
    assert "clinger" in str(live.told(len(HIDDEN_DRAW)))


@pytest.mark.slow
def test_chances_of_winning_add_up_with_or_without_an_expert(monkeypatch):
    game, states = (live := opened(HIDDEN_DRAW, ["person", "greedy"])).game, [node.state for node in live.nodes[1:3]]
    expert = Forecaster(ROSTER, game)
    monkeypatch.setattr("stormagents.play.prospects.forecaster_name", lambda *_: None)
    for forecaster, source in ((expert, "expert"), (Forecaster(ROSTER, game), "greedy")):
        prospects = forecaster.prospects(states, None)
        assert source in forecaster.caption and np.allclose(prospects.sum(axis=1), 1) and 0.2 < prospects.min() < 0.5
    assert amounts(game, np.array([0.335, 0.335, 0.33])) == ["34%", "33%", "33%"]
