import numpy as np
import pytest

import stormenv
from stormagents.agent import as_agent
from stormagents.play.insight import advice
from stormagents.play.live_game import LiveGame
from stormagents.play.prospects import Forecaster, amounts
from stormagents.play.roster import Roster
from stormenv.io import InputError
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
        live.nodes[-1].choice_of(as_agent(Peeker()))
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
def test_an_agent_without_probabilities_still_gives_a_hint():
    node = LiveGame.start(ROSTER, stormenv.load("chasers"), ["person"] * 3, seed=1).nodes[-1]
    given = advice(ROSTER, "mcts:100", node, None)
    assert given.plan == given.opinions[0].label and {each.probability for each in given.opinions} == {None}


def test_a_rollout_that_is_cut_short_is_scored_by_its_potential(monkeypatch):
    monkeypatch.setattr("stormagents.play.prospects.MOST_ROLLOUT_CYCLES", 0)
    state = Replay(
        stormenv.load("royale", num_players=2, max_hp=5), (*HIDDEN_DRAW[:4], "face:boogie", "boogie")
    ).states()[-1]
    [[hurt, unhurt]] = Forecaster(ROSTER, state.game).prospects([state], None)
    assert hurt < 0.5 < unhurt


def test_a_copy_of_a_shared_game_keeps_a_person_and_must_be_claimed():
    live = opened(HIDDEN_DRAW, ["person", "person"], True)
    assert live.taken_over(0, ["greedy", "person"]).is_shared
    with pytest.raises(InputError, match="everyone's secrets"):
        live.taken_over(0, ["greedy", "greedy"])


def test_an_evaluations_replay_is_saved_with_its_agents_seat():
    assert opened(("first:0",), ["runs/mine", "random"], agent_seat=1).replay().notes["agent_seat"] == 1


@pytest.mark.slow
def test_the_expert_neither_judges_nor_advises_under_rules_that_it_never_met():
    usual, deadly = stormenv.load("chasers"), stormenv.load("chasers", knockouts_to_die=1)
    assert ROSTER.judge(usual) == ROSTER.adviser(usual) == "expert" in ROSTER.names(deadly)
    assert ROSTER.judge(deadly) is None and ROSTER.adviser(deadly).startswith("heuristic")
    node = LiveGame.start(ROSTER, deadly, ["person"] * 3, seed=1).nodes[-1]
    assert 11 < Forecaster(ROSTER, deadly).prospects([node.state], None)[0, 0] < 16  # the expert expects 23
    with pytest.warns(UserWarning, match="other options"):
        assert "critic is left out" in advice(ROSTER, "expert", node, None).remark


@pytest.mark.slow
@pytest.mark.parametrize(("options", "source"), [({}, "expert"), ({"max_hp": 5}, "greedy")])
def test_chances_of_winning_come_from_the_expert_only_under_rules_that_it_learnt(options, source):
    game = stormenv.load("royale", num_players=2, **options)
    forecaster = Forecaster(ROSTER, game)
    prospects = forecaster.prospects(Replay(game, HIDDEN_DRAW[:2]).states()[1:], None)
    assert source in forecaster.caption and np.allclose(prospects.sum(axis=1), 1) and 0.2 < prospects.min() < 0.5
    assert amounts(game, np.array([0.335, 0.335, 0.33])) == ["34%", "33%", "33%"]
