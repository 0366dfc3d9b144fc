"""What a person who plays is told and asked."""

from stormenv.drawing import Guide, Panel
from stormenv.drawing.parts import lone_die
from stormenv.games.chasers.rules.pieces import Skill
from stormenv.games.chasers.state import Phase
from stormenv.games.chasers.ui.text import label
from stormenv.kit import State


def _die(outcome: str) -> Panel | None:
    kind, _, pips = outcome.partition(":")
    return lone_die(int(pips)) if kind == "roll" else None


def _aftermath(before: State, after: State) -> list[str]:
    old, new = before.record, after.record
    facts = {
        f"The team gains {new.points - old.points}, and has {new.points}.": new.points != old.points,
        f"Proximity is now {new.proximity}.": new.proximity != old.proximity,
    }
    return [fact for fact, holds in facts.items() if holds]


GUIDE = Guide(
    "One team in one van. Get close to the storm for data, and get out before it gets you. Everyone shares the score.",
    (
        "Gather data for points: each success is worth your Proximity, from 1 to 4. The whole team shares the score.",
        "Each round, each player may try one action, and each skill may be tried once by the team. You may pass and "
        "act later in the round, if someone else acts first.",
        "A try succeeds if the die shows no more than the number on your card. That number drops near the storm and "
        "under a debuff, but a 1 always succeeds. A skill needs its gear, and mechanics fixes gear.",
        "After each round two cards are drawn, and Proximity falls by 1. A card takes effect only if the van was at "
        "one of the Proximities marked on it.",
        "Drive away from Proximity 1 or 2 to escape with your points. Last until the final time check for a bonus. "
        "If one player fills their row of knockouts, the team scores nothing.",
    ),
    _die,
    _aftermath,
    label=label,
)


def prompt(position: State) -> str:
    state = position.record
    prompts = {
        Phase.ASSIGN: f"Give one of your values to {Skill(state.assigned).label}. Higher succeeds more often.",
        Phase.ACT: "Try one action, or pass.",
        Phase.SHUFFLE: "The top card is a time check. Keep it to end sooner, or shuffle to chase longer.",
    }
    return prompts.get(Phase(state.phase), "")
