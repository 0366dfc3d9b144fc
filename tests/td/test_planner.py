"""The turn planner, with values that are known."""

import numpy as np
import pytest

import stormagents
import stormenv
from helpers import play
from riders import skirmishes
from royale.positions import rolled
from stormagents.evaluation.entrants import Entrant
from stormagents.evaluation.matches import Match
from stormagents.search.planner import Planner, PlanningAgent, Search, is_valued
from stormenv import StateArray
from stormenv.games.chasers.state import Phase
from stormenv.games.riders.observation import odds

MINI = stormenv.load("chasers", preset="mini")


def decisions(game, count=200, moves=3):
    batch, agent = stormenv.Batch(game, count, threads=1), stormagents.load("random", game)
    for _ in range(moves):
        batch.step(agent.act_batch(batch, np.arange(count)))
    return batch.states[:]


class Counting:
    def __init__(self, value):
        self.value, self.seen = value, []

    def __call__(self, states):
        self.seen += map(bytes, states)
        return self.value(states)


def potentials(states):
    return np.stack([states.potentials(seat) for seat in range(states.game.num_players)], axis=1).astype(float)


def line(value, state, **search):
    """The names of the mover's actions, up to the dice or another seat's decision."""
    agent, seat, names = PlanningAgent(Planner(value, Search(**search)), state.game), state.to_move, []
    while state.to_move == seat:
        names.append(state.game.action_names[agent.act(state)])
        state.apply(names[-1])
    return names


@pytest.mark.parametrize(
    "search",
    [
        *({}, {"budget": 1}, {"horizon": 1}, {"horizon": 1, "width": 0}, {"depth": 1}, {"depth": 2}),
        *({"horizon": 1, "width": 0, "playout": 3}, {"budget": 1, "playout": 1, "depth": 1}),
    ],
)
def test_with_the_solvers_values_every_action_gets_its_true_value(search):
    optimal, states = stormagents.load("optimal", MINI), decisions(MINI, 12)
    plans = Planner(optimal.values, Search(**{"width": 99} | search)).plan(states)
    assert plans.values == pytest.approx(optimal.values(states), abs=1e-4)
    for state, values in zip(states, plans.action_values, strict=True):
        listed = {action: values[action] for action in np.flatnonzero(np.isfinite(values))}
        assert listed == pytest.approx(optimal.action_values(state), abs=1e-4)


def test_looking_deeper_corrects_a_rough_value():
    optimal, states = stormagents.load("optimal", MINI), decisions(MINI, 300)

    def rough(states):
        return optimal.values(states) + np.random.default_rng(0).normal(0, 2, (len(states), 1))

    def loss(depth):
        chosen = Planner(rough, Search(depth=depth)).plan(states).action_values.argmax(axis=1)
        return (optimal.values(states) - optimal.values(states.after(chosen))).mean()

    assert loss(1) < 0.8 * loss(0)


@pytest.mark.parametrize("cut", [{}, {"horizon": 1, "playout": 2}], ids=["whole", "played out"])
def test_a_plan_does_not_depend_on_its_company_or_on_threads(cut):
    states, search = decisions(MINI, 100), Search(depth=1, width=1, **cut)
    together = Planner(potentials, search).plan(states).action_values
    assert np.array_equal(together, Planner(potentials, search, threads=3).plan(states).action_values)
    assert np.array_equal(together[-5:], Planner(potentials, search).plan(states[-5:]).action_values)


def test_equal_positions_are_valued_once_and_the_budget_holds():
    assigning, value = decisions(stormenv.load("chasers"), 1, 0), Counting(potentials)
    Planner(value, Search(budget=500, margin=0, width=1)).plan(decisions(MINI, 1, 0))
    assert len(value.seen) == len(set(value.seen)) > 10
    for budget in (30, 300, 3000):
        value = Counting(lambda states: np.random.default_rng(0).random((len(states), 1)).repeat(3, axis=1))
        Planner(value, Search(budget=budget, width=1)).plan(assigning)
        assert budget / 10 < len(value.seen) <= 2 * budget


def test_a_horizon_ends_every_plan_after_that_many_decisions():
    assigning = decisions(stormenv.load("chasers"), 1, 0)
    for horizon, plans in ((1, 4), (2, 4 * 3), (4, 4 * 3 * 2 * 4)):
        value = Counting(potentials)
        Planner(value, Search(horizon=horizon, width=0)).plan(assigning)
        assert len(value.seen) == plans


def test_a_playout_shows_what_a_plan_that_was_cut_short_leads_to():
    """Tracking is worth three times as much as driving, but the value counts a stat only once it is assigned."""
    game = stormenv.load("chasers", num_players=1)
    rolled_sheet = play(game.new_state(), "roll:1", "roll:2", "roll:5", "roll:6")

    def value(states):
        assigned = (states["assigned"][:, None] > np.arange(4)) | (states["phase"] != Phase.ASSIGN)[:, None]
        return (states["sheets"][:, 0] * assigned) @ np.array([[1.0], [3.0], [0.0], [0.0]])

    assert line(value, rolled_sheet.clone(), horizon=1, width=0)[:2] == ["assign:6", "assign:5"]
    assert line(value, rolled_sheet, horizon=1, width=0, playout=1)[:2] == ["assign:5", "assign:6"]


@pytest.mark.slow
@pytest.mark.parametrize("name", ["royale", "riders"])
def test_a_playout_ends_with_the_turn_and_finds_no_more_than_a_whole_search(name):
    game = stormenv.load(name)
    states, value = decisions(game, 60, 40), stormagents.load("expert", game).planner.value
    states, common = states[is_valued(states)], {"width": 0, "offers": False, "budget": 100_000}
    played, whole = (
        Planner(value, Search(**common | search)).plan(states).values[np.arange(len(states)), states.to_move]
        for search in ({"horizon": 1, "playout": 2}, {"horizon": 3})
    )
    assert np.mean(played <= whole + 1e-4) > 0.9 and np.mean(abs(played - whole) < 1e-4) > 0.5


def test_a_chance_node_without_a_value_of_its_own_is_averaged():
    checking = StateArray(MINI, [play(MINI.new_state(), "data")])
    results, _, _, chances = checking.children()
    assert Planner(potentials).values(checking)[0] == pytest.approx(chances @ potentials(results))


@pytest.mark.slow
class TestRoyale:
    def test_it_moves_into_sight_to_shoot(self):
        assert line(potentials, rolled(2, "crosshairs", [6, 12], hp=[3, 1])) == ["move", "shoot:+1"]

    @staticmethod
    def collectors(states):
        """Seat 0 wants a scope, and seat 1 a bush and to keep its epic weapon."""
        hand = states["hand"]
        return np.stack([hand[:, 0, 3], hand[:, 1, 4] + hand[:, 1, 1], 0 * hand[:, 2, 0]], axis=1) * 0.1

    def table(self, holds):
        return rolled(2, "bandages", [14, 20, 28], hp=[15] * 3, holds=holds)

    def test_it_offers_what_its_partner_wants_for_what_it_wants(self):
        state = self.table({0: ["rare_weapon", "bush"], 1: ["scope", "epic_weapon"], 2: ["scope"]})
        assert line(self.collectors, state) == ["offer:+1", "give:bush", "ask:scope", "send"]
        assert line(self.collectors, state) == ["accept"]

    def test_it_adds_a_second_asset_where_that_gains(self):
        state = self.table({0: ["bush"], 1: ["scope", "scope"]})
        assert line(self.collectors, state) == ["offer:+1", "give:bush", "ask:scope", "ask:scope", "send"]

    def test_it_opens_no_offer_that_gains_nothing_and_refuses_one_that_loses(self):
        assert line(self.collectors, self.table({0: ["scope"], 1: ["bush"]})) == ["move", "end"]
        asked = play(self.table({0: ["scope"], 1: ["bush"]}), "offer:+1", "give:scope", "ask:bush", "send")
        assert line(self.collectors, asked) == ["reject"]


@pytest.mark.slow
def test_in_riders_a_throw_is_averaged_over_all_its_dice():
    state = play(skirmishes.active("guardian@c3", "scout@d3"), "attack:blade", "target:+1:scout")

    def dead(states):
        return (states["position"][:, [5, 5]] == 9999) * 1.0

    kill = odds.at_least(odds.roll_of(False, 3, 0), odds.roll_of(False, 2, 1), 3)  # the scout's bolt gives a reroll
    assert Planner(dead).plan(StateArray(state.game, [state])).values[0, 0] == pytest.approx(kill, abs=0.005)


@pytest.mark.slow
def test_a_throw_that_follows_another_is_averaged_as_closely():
    """Monsters pay an attack back, and guard, by however many paths its dice fell."""
    game, planner = stormenv.load("riders"), Planner(lambda states: states["wounds"].sum(axis=1)[:, None] * [1.0, 0])
    team = Entrant.of(stormagents.load("greedy", game))
    states = StateArray(game, Match(game, team, [team], 2).play_chunk(0).played.replay(0).states())
    throws = states[~is_valued(states)]
    children, parents, _, chances = throws.children()
    expected = np.bincount(parents, chances * planner.values(children)[:, 0])
    assert len(throws) > 100
    assert planner.values(throws)[:, 0] == pytest.approx(expected, abs=0.2)
