"""What the rules report, in words."""

from typing import Any

from stormenv.games.chasers.rules.pieces import Skill
from stormenv.games.chasers.state import Phase
from stormenv.games.chasers.ui.text import GEAR_NAMES, card_effect, card_name, deck_of
from stormenv.kit import State

_SENTENCES = {
    "sheet_done": "That leaves {value} for mechanics.",
    "turn": "Player {seat} is next.",
    "may_act_again": "Player {seat}, who passed, will be asked again.",
    "data": "Data at Proximity {state.proximity} scores {points}: the team has {state.points}.",
    "drives": "Proximity is now {state.proximity}.",
    "fixed": "The {gear} works again.",
    "second_check": "A second tracking check may let it shuffle that card away.",
    "round_ends": "Nobody is left to act, so the round ends with its cards.",
    "storm_moves_on": "The storm moves on, as after every round: Proximity falls to {proximity}.",
    "time_check": "The time check counts: that makes {state.time_checks} of {rules.time_checks_to_end}.",
    "damage": "{card} damages the {gear}: no {skill} until it is fixed.",
    "debuff": "{card} gives {effect} for the next round.",
    "shift": "{card} leaves the van at Proximity {state.proximity}.",
    "strikes_one": "{card} knocks out one player, at random.",
    "strikes_all": "{card} knocks out everyone who is awake.",
}


def explain(position: State, kind: str, facts: dict[str, Any]) -> str:
    state, rules, words = position.record, position.game.rules, dict(facts)
    if kind == "ending":
        return _why_it_ended(position, facts["points"])
    if kind == "knockout":
        count, most = state.knockouts[facts["seat"]], rules.knockouts_to_die
        fate = "dies" if count == most else "sits out the next round"
        return f"Player {facts['seat']} has {count} of {most} knockouts, and {fate}."
    if "card" in facts:
        card = deck_of(position)[facts["card"]]
        words |= {"card": card_name(card), "effect": card_effect(card)}
    if "gear" in facts:
        words |= {"gear": GEAR_NAMES[facts["gear"]], "skill": Skill(facts["gear"]).label}
    return _SENTENCES[kind].format(state=state, rules=rules, **words)


def _why_it_ended(position: State, change: float) -> str:
    state, rules = position.record, position.game.rules
    if state.phase == Phase.ESCAPE:
        return f"The van gets away from the storm, and the team keeps its score of {state.points}."
    if state.phase == Phase.DEATH:
        dead = state.knockouts.argmax()
        return f"Player {dead} has died of knockouts, so the team's {state.points} points are lost, and it scores 0."
    cause = "That was the last time check" if state.time_checks == rules.time_checks_to_end else "The deck is empty"
    total = f"{state.points} + {change:g} = {state.points + change:g}"
    return f"{cause}: the team has outlasted the storm, and earns a bonus of {change:g}. Its score is {total}."
