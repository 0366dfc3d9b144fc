"""What a person who plays is told and asked."""

from stormenv.drawing import Guide, Panel
from stormenv.drawing.parts import lone_die
from stormenv.games.chasers.rules.attempts import needed_roll
from stormenv.games.chasers.rules.pieces import DIE_SIDES, Skill
from stormenv.games.chasers.state import SKILL_OF, Attempt, ChasersState, Phase
from stormenv.games.chasers.ui.text import ENDINGS, handicap, label
from stormenv.kit import State

_USES = {
    Skill.DRIVING: "Driving takes the van closer, or out of the storm.",
    Skill.TRACKING: "Tracking shows the next card.",
    Skill.DATA: "Data scores the points.",
}


def _die(outcome: str) -> Panel | None:
    kind, _, pips = outcome.partition(":")
    return lone_die(int(pips)) if kind == "roll" else None


def _effect(position: State, action: str) -> str:
    """An attempt's chance, and what it then does."""
    state = position.record
    if action == "pass":
        if any(event.kind == "round_ends" for event in position.events(action)):
            return "That ends the round, and two cards are drawn."
        return "You are asked again this round only if someone else acts."
    if state.phase == Phase.SHUFFLE:
        return "The time check is drawn this round." if action == "keep" else "The time check goes back into the deck."
    if state.phase != Phase.ACT:
        return ""
    attempt = Attempt.named(action.replace(":", "_"))
    needed = min(DIE_SIDES, needed_roll(state, state.actor, SKILL_OF[attempt]))
    tried = position.clone()
    tried.apply(action)
    tried.apply("roll:1")
    gain = _gain(attempt, state, tried.record)
    return f"Chance {needed} in {DIE_SIDES} to {gain}{handicap(state, SKILL_OF[attempt])}."


def _gain(attempt: Attempt, before: ChasersState, after: ChasersState) -> str:
    if after.phase == Phase.ESCAPE:
        return f"escape, which ends the game with a score of {after.points}"
    if attempt in (Attempt.DRIVE_CLOSER, Attempt.DRIVE_AWAY):
        return f"reach Proximity {after.proximity}"
    if attempt == Attempt.DATA:
        return f"score {after.points - before.points}"
    if attempt == Attempt.TRACK:
        return "see the top card"
    return f"allow {Skill(attempt - Attempt.FIX_ENGINE).label} again"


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
    label=label,
    effect=_effect,
    endings=ENDINGS,
    options={
        "sheets": "Each seat's driving, tracking, data and mechanics, or null to roll them",
        "start_proximity": "Proximity at the start",
        "time_checks_to_end": "Time checks that end the storm",
        "knockouts_to_die": "Knockouts that kill a player",
        "bonus": "Bonus for outlasting the storm",
        "deck": "The deck's cards",
        "sheet_values": "Values that a rolled sheet can have",
        "secret_sheets": "Secret sheets",
        "anonymous_seats": "Chance picks a captain, and who opens each round",
    },
)


def guide(position: State) -> Guide:
    secrecy = "You see only your own sheet. A partner's stat shows as the range that its checks so far leave."
    return GUIDE._replace(how_to_play=(*GUIDE.how_to_play, secrecy)) if position.game.has_secrets else GUIDE


def standings(position: State) -> tuple[str, ...]:
    most = position.game.rules.knockouts_to_die
    return tuple(f"{count}/{most} knockouts" for count in position.record.knockouts[: position.game.num_players])


def prompt(position: State) -> str:
    state = position.record
    if state.phase == Phase.ASSIGN:
        skill = Skill(state.assigned)
        return f"Give one of your values to {skill.label}: higher succeeds more often. {_USES[skill]}"
    prompts = {
        Phase.ACT: "Try one action, or pass.",
        Phase.SHUFFLE: "The top card is a time check. Keep it to end sooner, or shuffle to chase longer.",
    }
    return prompts.get(Phase(state.phase), "")
