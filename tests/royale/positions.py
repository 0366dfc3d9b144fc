"""Positions for royale's tests. Seat 0 is about to take its turn."""

from collections import Counter

import stormenv
from helpers import edited, offered, play

CARDS = (
    *("rare_weapon", "epic_weapon", "legendary_weapon", "scope", "bush"),
    *("stink_bomb", "clinger", "bouncer", "med_kit", "chug_jug"),
)


def position(at, hp=None, walls=(), stormed=(), owns=None, holds=None, jailed=(), **options):
    """A seat for each space in `at`, with 10 HP unless told. `owns` and `holds` map seats to spaces and card names."""
    seats = range(len(at))
    state = stormenv.load("royale", num_players=len(at), **options).new_state()
    play(state, "first:0", *(f"drop:{space}" for space in at))
    owners = {space: seat for seat, spaces in (owns or {}).items() for space in spaces}
    return edited(
        state,
        hp=hp or [min(10, state.game.options.max_hp) for _ in seats],
        walls=list(walls),
        stormed=list(stormed),
        owner=[owners.get(space) for space in range(1, 32, 2)],
        hand=[[(holds or {}).get(seat, []).count(card) for card in CARDS] for seat in seats],
        jail=["jailed" if seat in jailed else "free" for seat in seats],
        **({"phase": "jail", "to_move": 0} if 0 in jailed else {}),
    )


def rolled(pips, face, *where, **setting):
    """A `position` after seat 0's dice."""
    return play(position(*where, **setting), f"roll:{pips}", f"face:{face}")


def moved(pips, *where, **setting):
    """A `position` after seat 0 has moved, leaving a boogie unused."""
    return play(rolled(pips, "boogie", *where, **setting), "move")


def holding(down, up=None, **setting):
    """Seat 0 has rolled. `down` and `up` map seats to cards, which are no longer in the deck."""
    seats = range(3)
    held = {seat: down.get(seat, []) + (up or {}).get(seat, []) for seat in seats}
    state = rolled(1, "boogie", [2, 20, 21], holds=held, secret_loot=True, **setting)
    taken = Counter(card for cards in held.values() for card in cards)
    deck = [copies - taken[card] for card, copies in zip(CARDS, field(state, "loot_deck"), strict=True)]
    return edited(state, face_down=[down.get(seat, []) for seat in seats], loot_deck=deck)


def field(state, name):
    return state.to_dict()[name]


def hp(state):
    return field(state, "hp")


def spaces(state):
    return field(state, "position")


def hand(state, seat):
    return [card for card, copies in zip(CARDS, field(state, "hand")[seat], strict=True) for _ in range(copies)]


def estate(state, seat):
    return [2 * location + 1 for location, owner in enumerate(field(state, "owner")) if owner == seat]


def in_jail(state, seat):
    return field(state, "jail")[seat] != "free"


def choices(state, kind):
    """What follows `kind:` in each move of that kind that the node offers."""
    return [name.removeprefix(f"{kind}:") for name in offered(state) if name.startswith(f"{kind}:")]


def spaces_for(state, kind):
    return [int(space) for space in choices(state, kind)]


def odds(state):
    return {state.game.outcome_names[outcome]: chance for outcome, chance in state.chance_outcomes()}


def about_to_roll(state):
    """The seat whose turn is at its dice, or None."""
    return field(state, "turn") if field(state, "phase") == "roll" else None
