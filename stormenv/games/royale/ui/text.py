"""Positions and moves in words."""

import numpy as np

from stormenv.games.royale.rules.board import LOCATIONS, SPACES, STORM_CARD_NAMES, Face, Loot, space_name
from stormenv.games.royale.rules.secrets import HIDDEN_DRAW, known_to
from stormenv.games.royale.state import Jail, Phase, RoyaleState
from stormenv.kit import CHANCE, NOBODY, TERMINAL, Array, State

_WAITING = {
    Phase.FIRST: "Chance picks who goes first.",
    Phase.DROP: "Player {actor} picks a space to start on.",
    Phase.JAIL: "Player {actor} is in Jail, and pays or rolls.",
    Phase.BEFORE_DICE: "Player {actor} may use cards and trade before the dice.",
    Phase.JAIL_ROLL: "Player {actor} rolls to leave Jail.",
    Phase.ROLL: "Player {actor} rolls the number die.",
    Phase.FACE: "Player {actor} rolls the action die.",
    Phase.MAIN: "Player {actor} is to play.",
    Phase.CLAIM: "Player {actor} may claim the location.",
    Phase.LOOT_DRAW: "Player {actor} draws a loot card.",
    Phase.STORM_DRAW: "Player {actor} draws a Storm card.",
    Phase.STORM: "Player {actor} picks the space that the Storm takes.",
    Phase.SURGE: "Player {actor} rolls for the surge.",
    Phase.OFFER: "Player {actor} is building an offer.",
    Phase.ANSWER: "Player {actor} accepts or rejects the offer.",
}

# A sentence for each pattern. {0} and {1} are the move's labels: a seat as "player n", and a space with its name.
# An order leaves out the verb's {s}.
_TOLD = {
    "drop:{space}": "drop{s} on {0}",
    "jail:pay": "pay{s} 2 HP to leave Jail",
    "jail:roll": "tr{ies} for a 6 to leave Jail",
    "move": "move{s} {roll}",
    "end": "end{s} the turn",
    "claim": "claim{s} {here}",
    "decline": "leave{s} {here} unclaimed",
    "bandage": "use{s} bandages",
    "boogie": "throw{s} a boogie bomb",
    "wall:{space}": "build{s} a wall on {0}",
    "shoot:{rival}": "shoot{s} {0}",
    "shoot_wall:{space}": "shoot{s} the wall on {0}",
    "use:stink_bomb": "throw{s} a stink bomb",
    "use:clinger:{rival}": "throw{s} a clinger at {0}",
    "use:bouncer:{seat}:{bounce}": "bounce{s} {0} forward {1}",
    "use:med_kit": "use{s} a med kit",
    "use:chug_jug": "drink{s} a chug jug",
    "storm:{space}": "send{s} the Storm to {0}",
    "offer:{rival}": "open{s} an offer to {0}",
    "give:{location}": "offer{s} {0}",
    "give:{card}": "offer{s} {a} {0} card",
    "ask:{location}": "ask{s} for {0}",
    "ask:{card}": "ask{s} for {a} {0} card",
    "send": "send{s} the offer",
    "accept": "accept{s} the trade",
    "reject": "reject{s} the trade",
    "roll": "pick{s} up the dice",
    "first:{absolute_seat}": "goes first",
    "roll:{pips}": "rolls {0}",
    "face:{face}": "gets {0} on the action die",
    "loot:{card}": "draws {a} {0} card",
    "storm:{storm_card}": "draws the Storm card: {0}",
}


def describe(whole: State, viewer: int | None = None) -> str:
    position, face_down = known_to(whole, viewer), whole.record.face_down.sum(axis=1)
    state, rules, seats = position.record, position.game.rules, range(position.game.num_players)
    lines = [f"royale, turn {min(state.turns + 1, rules.max_turns)} of at most {rules.max_turns}", *_status(position)]
    lines += ["", *(_player(state, seat, face_down[seat]) for seat in seats), ""]
    for row in range(SPACES // 2):
        lines.append(f"{_space(position, row):44} | {_space(position, row + SPACES // 2)}".rstrip())
    spent = ", ".join(Loot(card).label for card in state.spent if card != NOBODY)
    unseen = face_down.sum() - state.face_down.sum()
    deck = f"Loot deck, with the {unseen} that others hold face down" if unseen else "Loot deck"
    lines += ["", f"{deck}: {_cards(state.loot_deck)}" + (f"; under it, in order: {spent}" if spent else "")]
    lines.append(
        f"Storm deck: {_cards(state.storm_deck, STORM_CARD_NAMES)}" + "; under it: surge" * int(state.surge_under)
    )
    return "\n".join(lines)


def tell(position: State, move: str) -> str:
    if move == HIDDEN_DRAW:
        return f"Player {position.record.actor} draws a card face down."
    actor = move.partition(":")[2] if position.record.phase == Phase.FIRST else position.record.actor
    return f"Player {actor} {_deed(position, move, s='s', ies='ies', itself='itself')}."


def label(position: State, action: str) -> str:
    if action == "roll":
        return "Roll the dice"
    order = _deed(position, action, s="", ies="y", itself="yourself")
    return order[0].upper() + order[1:]


def _deed(position: State, move: str, **forms: str) -> str:
    state, game = position.record, position.game
    layout = game.outcomes if state.to_move == CHANCE else game.actions
    span = layout.span_of(layout.ids[move])
    words = []
    for axis, index in zip(span.axes, np.unravel_index(layout.ids[move] - span.start, span.shape), strict=True):
        thing = axis.things[index]
        if axis.kind == "seat":
            words.append(f"player {(state.actor + thing) % game.num_players}" if thing else forms["itself"])
        else:
            words.append(place(thing) if axis.kind == "space" else axis.labels[index].replace("_", " "))
    here = place(state.position[state.actor] % SPACES)
    article = "an" if words and words[0][0] in "aeiou" else "a"
    return _TOLD[span.block.pattern].format(*words, a=article, roll=state.roll, here=here, **forms)


def ending(position: State) -> str:
    return "last player standing" if np.count_nonzero(position.record.hp) == 1 else "turn limit"


def _status(position: State) -> list[str]:
    state = position.record
    if state.to_move == TERMINAL:
        winners = np.flatnonzero(state.hp == state.hp.max())
        return [f"The game is over ({ending(position)}). Won by: {', '.join(f'player {w}' for w in winners)}."]
    lines = [_WAITING[Phase(state.phase)].format(actor=state.actor)]
    facts = {
        f"roll {state.roll}, not yet moved": state.roll,
        "has moved": state.moved,
        f"action die: {Face(state.face % len(Face)).label}": state.face != NOBODY,
        f"a wall may go on the {state.trail_length} spaces from {state.trail_start}": state.trail_length,
        "a Storm card is due": state.passed_go,
        "the turn is ending": state.turn_is_ending,
        f"offers made: {state.offers_made}": state.offers_made,
    }
    if any(facts.values()):
        lines.append(f"Player {state.turn}'s turn: {'; '.join(fact for fact, holds in facts.items() if holds)}.")
    if state.storm_card != NOBODY:
        lines.append(f"Storm card: {STORM_CARD_NAMES[state.storm_card]}.")
    if state.partner != NOBODY:
        sides = f"{_assets(state.given)} for {_assets(state.asked)}"
        lines.append(f"Offer from player {state.turn} to player {state.partner}: {sides}.")
    return lines


def _player(state: RoyaleState, seat: int, face_down: int) -> str:
    space, hand = state.position[seat], _cards(state.hand[seat] - state.face_down[seat])
    if face_down:
        hand += (
            f"; face down: {_cards(state.face_down[seat]) if state.face_down[seat].any() else f'{face_down} unknown'}"
        )
    if state.hp[seat] == 0:
        return f"Player {seat}: out" + (f"; dropped on {place(space)}: {hand}" if space != NOBODY else "")
    where = "not yet on the board" if space == NOBODY else f"on {place(space)}"
    jail = {Jail.JAILED: ", jailed", Jail.FAILED_ONCE: ", jailed (one roll failed)"}.get(state.jail[seat], "")
    return f"Player {seat}: {state.hp[seat]} HP, {where}{jail}; cards: {hand}"


def _space(position: State, space: int) -> str:
    state, rules = position.record, position.game.rules
    notes = []
    if state.stormed[space]:
        notes.append(f"STORM -{rules.storm_cost[space]}")
    elif space % 2:
        owner = state.owner[space // 2]
        notes.append(f"{'free' if owner == NOBODY else f'owner P{owner}'} -{rules.cost[space // 2]}")
    notes += ["WALL"] * int(state.walls[space])
    for seat in range(position.game.num_players):
        if state.position[seat] == space:
            notes.append(f"@P{seat}" if state.hp[seat] else "loot")
    return f"{space:2} {space_name(space):14} {' '.join(notes)}"


def place(space: int) -> str:
    return f"{space} ({space_name(space)})"


def _cards(counts: Array, names: tuple[str, ...] = Loot.labels()) -> str:
    return ", ".join(f"{n} {names[card]}" for card, n in enumerate(counts) if n) or "none"


def _assets(side: Array) -> str:
    parts = [place(2 * int(location) + 1) for location in np.flatnonzero(side[:LOCATIONS])]
    return ", ".join(parts + [_cards(side[LOCATIONS:])] * bool(side[LOCATIONS:].any())) or "nothing yet"
