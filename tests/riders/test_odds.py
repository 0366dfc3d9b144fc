"""The odds by which riders' scripts plan are those of the engine, which rolls one die at a time."""

import collections

import numpy as np
import pytest

import stormenv
from helpers import play
from riders.skirmishes import active, figure, monster
from stormenv.games.riders.observation import odds

STURDY = {
    "heroes": {
        "guardian": {"defense": 4, "life": 30, "cards": ["blade"]},
        "berserker": {"defense": 1, "life": 30, "ability": "fury", "cards": ["parry", "drain"]},
        "scout": {"defense": 2, "life": 30, "ability": "stealth", "cards": ["sling", "bolt"]},
    }
}


def wounds_dealt(state, victim):
    """The chance of each number of wounds by the next decision, over every way that the dice can fall."""
    found, before = np.zeros(odds.WOUNDS), state.to_dict()["wounds"][victim]
    states, chances = stormenv.StateArray(state.game, [state]), np.ones(1)
    while len(states):
        states, parents, _, steps = states.children()
        chances, over = chances[parents] * steps, states.to_move != stormenv.CHANCE
        wounds = states["wounds"][:, victim] - before + states["hits"]  # a rider's wait for its split
        np.add.at(found, np.minimum(wounds[over], odds.WOUNDS - 1), chances[over])
        merged = collections.Counter()
        for row in np.flatnonzero(~over & (chances > 1e-11)):
            merged[states.records[row].tobytes()] += chances[row]
        states = stormenv.StateArray(state.game, [stormenv.State(state.game, each) for each in merged])
        chances = np.array(list(merged.values()))
    return found


@pytest.mark.parametrize(
    ("attacker", "weapon", "target", "setting"),
    [
        ("guardian@c3", "blade", "scout@d3", {}),
        ("scout@c3", "bolt", "guardian*d3", {"upgrade": "barding"}),
        ("scout*c3", "bolt", "scout*d3", {"upgrade": "spurs"}),
        ("berserker*c3", "mount", "berserker@d3", {"steed": "drake", "wounds": {1: 1, 4: 1}}),
        ("berserker*c3", "parry", "guardian@d3", {"upgrade": "spurs", "wounds": {1: 1}}),
    ],
)
def test_a_heros_attack(attacker, weapon, target, setting):
    state = active(attacker, f"{target} {'scout' if 'scout' not in target else 'guardian'}@d4", **setting, **STURDY)
    play(state, f"attack:{weapon}")
    hero, victim, position = figure(attacker[:-3]), figure(target[:-3], 1), (state.record, state.game.rules)
    attack, defense = odds.weapon_roll(*position, hero, state.record["weapon"]), odds.defense_roll(*position, victim)
    truth = wounds_dealt(play(state, f"target:+1:{target[:-3]}"), victim)
    for wounds in range(odds.WOUNDS):
        assert odds.exactly(attack, defense, wounds) == pytest.approx(truth[wounds], abs=1e-6)
        assert odds.at_least(attack, defense, wounds) == pytest.approx(truth[wounds:].sum(), abs=1e-6)
    assert odds.mean_wounds(attack, defense) == pytest.approx(truth @ np.arange(odds.WOUNDS), abs=1e-5)


def test_the_wounds_from_two_guards_add_up():
    state = active("guardian@c3", monsters=["troll@d3", "goblin@c2"], **STURDY)
    taken, rules = np.eye(odds.WOUNDS)[0], state.game.rules
    for guard in (monster(0), monster(1)):
        odds.suffer(taken, odds.monster_roll(rules, guard), odds.defense_roll(state.record, rules, 0), 1.0)
    assert taken == pytest.approx(wounds_dealt(play(state, "step:w"), 0), abs=1e-6)
