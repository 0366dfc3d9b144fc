"""Positions and moves in words."""

from typing import cast

from stormenv.games.chasers.options import Card, ChasersOptions
from stormenv.games.chasers.rules.attempts import highest_pass, needed_roll, skill_checked
from stormenv.games.chasers.rules.pieces import DIE_SIDES, Effect, Gear, Skill
from stormenv.games.chasers.rules.secrets import HIDDEN, assigned_values, possible_stats
from stormenv.games.chasers.state import Attempt, ChasersState, Phase, Status, awaits_opener
from stormenv.kit import NOBODY, TERMINAL, Array, State

GEAR_NAMES = ("engine", "GPS", "antenna")
ENDINGS = {"escape": "escaped", "death": "a player died", "storm lost": "outlasted the storm"}
"""`ending`'s words, which stored results use, as a person is told them."""

_WAITING = {
    Phase.SHEET_ROLL: "Player {actor} rolls a value for its sheet.",
    Phase.ASSIGN: "Player {actor} gives a value to {skill}.",
    Phase.ACT: "Player {actor} is to act.",
    Phase.CHECK: "Player {actor} rolls to {attempt}.",
    Phase.REVEAL: "Player {actor} looks at the top card.",
    Phase.SECOND_CHECK: "Player {actor} rolls a second tracking check.",
    Phase.SHUFFLE: "Player {actor} shuffles the deck or keeps the top card.",
    Phase.FIRST_CARD: "The round's first card is drawn.",
    Phase.SECOND_CARD: "The round's second card is drawn.",
    Phase.VICTIM: "Chance picks who is knocked out.",
}

_AIMS = {
    Attempt.DRIVE_CLOSER: "drive closer",
    Attempt.DRIVE_AWAY: "drive away",
    Attempt.TRACK: "track the storm",
    Attempt.DATA: "gather data",
    Attempt.FIX_ENGINE: "fix the engine",
    Attempt.FIX_GPS: "fix the GPS",
    Attempt.FIX_ANTENNA: "fix the antenna",
}

_WITHOUT_A_CHECK = {"pass": "pass{es}", "shuffle": "shuffle{s} the deck", "keep": "keep{s} the top card"}


def describe(position: State, viewer: int | None = None) -> str:
    state, rules, deck = position.record, position.game.rules, deck_of(position)
    checks = f"time checks {state.time_checks} of {rules.time_checks_to_end}"
    lines = [f"chasers: Proximity {state.proximity}, points {state.points}, {checks}", _waiting(position)]
    lines += [_player(position, seat, viewer) for seat in range(position.game.num_players)]
    facts = {
        "Captain": f"player {state.captain}" if rules.anonymous_seats and state.captain != NOBODY else "",
        "Damaged": _flagged(state.damaged, Gear.labels()),
        "Attempted this round": _flagged(state.attempted, Skill.labels()),
        "Debuffs": ", ".join(f"{Skill(skill).label} -{n}" for skill, n in enumerate(state.debuffs) if n),
        "Top card": deck[state.top].name if state.top != NOBODY else "",
        "Yet to take effect": deck[state.pending].name if state.pending != NOBODY else "",
    }
    lines += [f"{title}: {fact}" for title, fact in facts.items() if fact]
    left = [f"{n} {card.name} ({card_text(card)})" for card, n in zip(deck, state.deck, strict=False) if n]
    return "\n".join([*lines, f"Deck: {', '.join(left) or 'empty'}"])


def tell(position: State, move: str) -> str:
    state, (kind, _, what) = position.record, move.partition(":")
    if kind == "card":
        return _tell_card(position, what)
    if kind == "captain":
        return f"Player {what} is the captain."
    if kind == "opener":
        return f"The round opens at player {what}."
    if kind == "victim":
        return f"Player {what} is knocked out."
    if what == HIDDEN:
        deed = "rolls a value in secret" if kind == "roll" else f"gives a secret value to {Skill(state.assigned).label}"
    elif kind == "roll":
        deed = f"rolls {what}" + (
            " for a skill" if state.phase == Phase.SHEET_ROLL else _how_it_went(position, int(what))
        )
    else:
        deed = _deed(state, move).format(s="s", es="es", ies="ies")
    return f"Player {state.actor} {deed}."


def label(position: State, action: str) -> str:
    order = _deed(position.record, action).format(s="", es="", ies="y")
    return order[0].upper() + order[1:]


def _deed(state: ChasersState, action: str) -> str:
    """With the verb's ending left open, since an order has none."""
    if action.startswith("assign:"):
        return f"give{{s}} {action.removeprefix('assign:')} to {Skill(state.assigned).label}"
    return _WITHOUT_A_CHECK.get(action) or "tr{ies} to " + _AIMS[Attempt.named(action.replace(":", "_"))]


def ending(position: State) -> str:
    return Phase(position.record.phase).label.replace("_", " ")


def card_text(card: Card) -> str:
    """What a card does, and where."""
    lowest, highest = card.proximity
    return f"{card_effect(card)} at {lowest}" + (f"-{highest}" if highest > lowest else "")


def card_name(card: Card) -> str:
    name = card.name.replace("_", " ")
    return name[0].upper() + name[1:]


def card_effect(card: Card) -> str:
    return {
        Effect.NONE: "no effect",
        Effect.TIME_CHECK: "a time check",
        Effect.DAMAGE: f"damages the {GEAR_NAMES[Gear.named(card.damage or 'engine')]}",
        Effect.KNOCK_OUT_ONE: "knocks out one",
        Effect.KNOCK_OUT_ALL: "knocks out all",
        Effect.DEBUFF: " and ".join(f"{skill} -{n}" for skill, n in (card.debuff or {}).items()) or "no effect",
        Effect.SHIFT: f"Proximity {card.shift or 0:+}",
    }[card.effect]


def deck_of(position: State) -> tuple[Card, ...]:
    return cast(ChasersOptions, position.game.options).deck


def _waiting(position: State) -> str:
    state = position.record
    if state.to_move == TERMINAL:
        return f"The game is over ({ENDINGS[ending(position)]}). The team scores {position.returns()[0]:g}."
    if state.captain == NOBODY or awaits_opener(state):
        return f"Chance picks {'the captain' if state.captain == NOBODY else 'who opens the round'}."
    words = {"actor": state.actor, "skill": Skill(state.assigned).label, "attempt": _AIMS.get(state.attempt)}
    return _WAITING[Phase(state.phase)].format(**words)


def seen_sheet(position: State, seat: int, viewer: int | None) -> list[str]:
    """Each value in words, or "" if it is yet to be rolled. A secret one is "?", or a range that its checks leave."""
    state, sheet = position.record, []
    for skill, value in enumerate(state.sheets[seat]):
        lowest, highest = (value, value) if viewer in (None, seat) else possible_stats(state, seat, skill)
        words = (
            str(lowest) if lowest == highest else "?" if highest - lowest == DIE_SIDES - 1 else f"{lowest}-{highest}"
        )
        sheet.append(words * bool(value))
    return sheet


def _player(position: State, seat: int, viewer: int | None) -> str:
    state, sheet = position.record, seen_sheet(position, seat, viewer)
    stats = [f"{skill} {value}" for skill, value in zip(Skill.labels(), sheet, strict=True)]
    if state.phase >= Phase.ACT:
        knockouts = f"knockouts {state.knockouts[seat]} of {position.game.rules.knockouts_to_die}"
        return f"Player {seat}: {', '.join(stats)}; {knockouts}; {Status(state.status[seat]).label.replace('_', ' ')}"
    assigned = assigned_values(state, seat)
    left = " ".join(filter(None, sheet[assigned:]))
    return f"Player {seat}: {', '.join(stats[:assigned] + [f'to assign {left}'] * bool(left)) or 'nothing rolled yet'}"


def _how_it_went(position: State, roll: int) -> str:
    state, skill = position.record, skill_checked(position.record)
    needed = needed_roll(state, state.actor, skill)
    odds = "" if position.game.has_secrets else f", needing {needed} or less{handicap(state, skill)},"
    return f"{odds} and {'succeeds' if roll <= needed else 'fails'}"


def handicap(state: ChasersState, skill: int) -> str:
    """Why the actor needs a lower roll than its sheet shows, if it does."""
    value, debuff = int(state.sheets[state.actor, skill]), int(state.debuffs[skill])
    causes = ["the storm's nearness"] * (highest_pass(value, 0, int(state.proximity)) < value)
    causes += ["last round's cards"] * (debuff > 0 and value > 1)
    return f" ({Skill(skill).label} {value}, lowered by {' and '.join(causes)})" if causes else ""


def _tell_card(position: State, name: str) -> str:
    state = position.record
    card = next(card for card in deck_of(position) if card.name == name)
    name = name.replace("_", " ")
    if state.phase == Phase.REVEAL:
        return f"Player {state.actor} sees the top card: {name} ({card_text(card)})."
    if card.effect == Effect.NONE:
        return f"The team draws {name}, which does nothing."
    triggers = card.proximity[0] <= state.proximity <= card.proximity[1]
    if card.effect == Effect.TIME_CHECK and triggers and name == "time check":
        return "The team draws a time check."
    return f"The team draws {name} ({card_text(card)})" + ("." if triggers else ", but the van is out of its range.")


def _flagged(flags: Array, labels: tuple[str, ...]) -> str:
    return ", ".join(label for label, flag in zip(labels, flags, strict=True) if flag)
