"""The ring of spaces, with the dice and decks inside it and the players beside it."""

import itertools

import numpy as np

from stormenv.drawing import Panel, Rect, Scene, parts
from stormenv.drawing.colours import (
    BLUE,
    CARD,
    EDGE,
    FAINT,
    GOLD,
    GREEN,
    INK,
    LIGHT,
    PAPER,
    RED,
    SEATS,
    VIOLET,
    WOOD,
    blend,
)
from stormenv.drawing.icons import icon
from stormenv.drawing.parts import BOARD, MARGIN, SIDEBAR, Chip
from stormenv.games.royale.actions import LONGEST_BOUNCE
from stormenv.games.royale.rules.board import (
    GO,
    GROUND,
    LOCATION_NAMES,
    LOCATIONS,
    SIDE,
    SPACES,
    STORM_CARD_NAMES,
    Face,
    Ground,
    Loot,
    space_name,
)
from stormenv.games.royale.rules.movement import CAMPFIRE_BONUS, GO_BONUS, SPIKE_DAMAGE
from stormenv.games.royale.rules.secrets import known_to
from stormenv.games.royale.state import Jail, Phase, RoyaleState
from stormenv.games.royale.ui import guide
from stormenv.kit import NOBODY, TERMINAL, Array, State

_PITCH = (BOARD - 2 * MARGIN) / (SIDE + 1)
_INWARDS = ((1, 0), (0, 1), (-1, 0), (0, -1))
_STORM = "#46298a"
_SETS = ("#d9b38c", "#a8dcf5", "#f3a9d2", "#ffbf80", "#f79a92", "#f7e27a", "#98dcaa", "#a3b6f7")
_CORNERS = (("arrow", "#1c8a5a"), ("bars", INK), ("parking", "#2f6fc0"), ("lock", INK))
_GROUNDS = {
    Ground.CAMPFIRE: ("flame", "#e2691f", f"+{CAMPFIRE_BONUS}"),
    Ground.CHEST: ("chest", WOOD, "loot"),
    Ground.SPIKE_TRAP: ("spikes", "#667085", f"-{SPIKE_DAMAGE}"),
}
_LOOT = (
    *(("Rare", "blaster", BLUE), ("Epic", "blaster", VIOLET), ("Legendary", "blaster", GOLD)),
    *(("Scope", "crosshairs", LIGHT), ("Bush", "bush", GREEN), ("Stink bomb", "cloud", GREEN)),
    *(("Clinger", "bomb", RED), ("Bouncer", "spring", BLUE), ("Med kit", "cross", RED), ("Chug jug", "flask", BLUE)),
)
_DOING = {
    Phase.DROP: "picks where to drop",
    Phase.JAIL: "is in Jail",
    Phase.BEFORE_DICE: "is about to roll",
    Phase.MAIN: "to play",
    Phase.CLAIM: "may claim",
    Phase.STORM: "steers the Storm",
    Phase.OFFER: "builds an offer",
    Phase.ANSWER: "weighs an offer",
    Phase.LOOT_DRAW: "draws loot",
    Phase.STORM_DRAW: "draws a Storm card",
    Phase.SURGE: "rolls for the surge",
    Phase.JAIL_ROLL: "rolls to leave Jail",
}


def draw(whole: State, viewer: int | None = None) -> Scene:
    position, face_down = known_to(whole, viewer), whole.record.face_down.sum(axis=1)
    board = Panel(BOARD, BOARD)
    for space in range(SPACES):
        _space(board, position, space)
    for space in range(SPACES):
        _pieces(board, position, space)
    _status(board, position)
    _decks(board, position.record, face_down.sum() - position.record.face_down.sum())
    forms = guide.trade_forms(position) if viewer in (None, position.to_move) else {}
    panels = [board, _players(position, face_down)]
    return Scene(panels, guide.prompt(position), forms, guide.guide_for(position.game.rules), guide.standings(position))


def _cell(space: int) -> Rect:
    """GO is at the bottom left, and play runs clockwise."""
    side, along = divmod(int(space), SIDE)
    column, row = ((0, SIDE - along), (along, 0), (SIDE, along), (SIDE - along, SIDE))[side]
    return Rect(MARGIN + column * _PITCH, MARGIN + row * _PITCH, _PITCH, _PITCH).inset(1.5)


def _space(board: Panel, position: State, space: int) -> None:
    state, rules, cell = position.record, position.game.rules, _cell(space)
    ground, stormed, x = Ground(GROUND[space]), state.stormed[space], cell.centre[0]
    face, ink = (_STORM, LIGHT) if stormed else (PAPER, INK)
    band = blend(face, INK, 0.45 if stormed else 0.1)
    if ground == Ground.LOCATION and not stormed:
        band = _SETS[space // 4]
    board.box(cell, face, 6)
    if stormed:
        _hatch(board, cell.inset(3), blend(_STORM, VIOLET, 0.25))
    board.box(cell._replace(height=19), band, 6)
    board.box(Rect(cell.x, cell.y + 10, cell.width, 9), band)

    if ground == Ground.LOCATION:
        effect = f"-{rules.cost[space // 2]}"
        board.text(x, cell.y + 10, guide.set_letter(space // 2), 11, ink, "middle")
        for row, word in enumerate(LOCATION_NAMES[space // 2].split()):
            board.text(x, cell.y + 29 + 13 * row, word, 12.5, ink, "middle")
    elif ground == Ground.CORNER:
        effect, (name, colour) = f"+{GO_BONUS}" if space == GO else "", _CORNERS[space // SIDE]
        board.text(x, cell.y + 29, space_name(space), 12.5, ink, "middle", bold=True, fit=cell.width - 6)
        icon(board, name, x, cell.y + 53, 28, VIOLET if stormed else colour, face)
    else:
        name, colour, effect = _GROUNDS[ground]
        icon(board, name, x, cell.y + 43, 34, VIOLET if stormed else colour, face)
    board.text(cell.x + 5, cell.y + 10, space, 13, ink, bold=True)
    effect = f"-{rules.storm_cost[space]}" if stormed else effect
    board.text(cell.right - 5, cell.y + 10, effect, 13, GOLD if stormed else ink, "end", bold=True)

    actions = [f"{verb}:{space}" for verb in ("drop", "wall", "shoot_wall", "storm", "give", "ask")]
    board.spot(cell, actions + ["claim"] * int(state.position[state.actor] == space))


def _hatch(board: Panel, rect: Rect, colour: str) -> None:
    for reach in np.linspace(0, rect.width, 6)[1:]:
        board.line([(rect.x + reach, rect.y), (rect.x, rect.y + reach)], colour, 2.5)
        board.line([(rect.right - reach, rect.bottom), (rect.right, rect.bottom - reach)], colour, 2.5)


def _pieces(board: Panel, position: State, space: int) -> None:
    state, cell = position.record, _cell(space)
    x, y = cell.centre
    if state.walls[space]:
        _wall(board, Rect(cell.x - 1, cell.bottom - 23, cell.width + 2, 24))
    if (space - state.trail_start) % SPACES < state.trail_length:
        board.box(cell, None, 6, WOOD, 3)
    if GROUND[space] == Ground.LOCATION and (owner := state.owner[space // 2]) != NOBODY:
        _flag(board, owner, (x, y), _INWARDS[space // SIDE])

    here = [seat for seat in range(position.game.num_players) if state.position[seat] == space]
    radius, per_row = (12, 3) if len(here) <= 2 else (10.5, 3) if len(here) == 3 else (9, 4)
    for index, seat in enumerate(here):
        row, column = divmod(index, per_row)
        offset = column - (min(per_row, len(here) - row * per_row) - 1) / 2
        at = x + offset * (radius * 2.3 if per_row == 3 else 18.5), cell.bottom - 14 - row * 21
        if state.hp[seat] == 0:
            board.circle(*at, radius, INK)
            icon(board, "bag", *at, radius * 1.4, GOLD, INK)
            continue
        if seat == state.turn and state.to_move != TERMINAL:
            board.circle(*at, radius * 1.33, GOLD, INK, 1.2)
        parts.token(board, seat, *at, radius)
        if state.jail[seat]:
            icon(board, "lock", at[0] + radius * 0.8, at[1] - radius * 0.8, radius * 1.1, "#b3261e", PAPER)


def _wall(board: Panel, rect: Rect) -> None:
    mortar = blend(WOOD, INK, 0.6)
    board.box(rect, mortar, 3)
    width, height = (rect.width - 1.5) / 4, (rect.height - 1.5) / 3
    for row in range(3):
        edges = (0, 0.5, 1.5, 2.5, 3.5, 4) if row == 1 else (0, 1, 2, 3, 4)
        for left, right in itertools.pairwise(edges):
            brick = Rect(rect.x + 1.5 + left * width, rect.y + 1.5 + row * height, (right - left) * width, height)
            board.box(brick._replace(width=brick.width - 1.5, height=height - 1.5), "#d58a4c", 1)


def _flag(board: Panel, owner: int, centre: tuple[float, float], inwards: tuple[int, int]) -> None:
    """A pennant that hangs from a location into the ring."""

    def at(depth: float, along: float) -> tuple[float, float]:
        depth += _PITCH / 2 - 1
        return centre[0] + inwards[0] * depth + inwards[1] * along, centre[1] + inwards[1] * depth + inwards[0] * along

    board.polygon(
        [at(1, -13), at(29, -13), at(22, 0), at(29, 13), at(1, 13)], blend(CARD, SEATS[owner], 0.2), SEATS[owner], 2
    )
    board.text(*at(11, 0), owner, 15, LIGHT, "middle", bold=True)


def _status(board: Panel, position: State) -> None:
    state, rules, middle = position.record, position.game.rules, BOARD / 2
    turn = min(state.turns + (state.to_move != TERMINAL), rules.max_turns)
    parts.heading(board, middle, 138, f"Turn {turn} of at most {rules.max_turns}", "middle")
    if state.to_move == TERMINAL:
        winners = np.flatnonzero(state.hp == state.hp.max())
        title = f"Player {winners[0]} wins" if len(winners) == 1 else f"Players {', '.join(map(str, winners))} win"
        board.text(middle, 172, title, 28, GOLD, "middle", bold=True, fit=460)
        icon(board, "crown", middle, 245, 72, GOLD, CARD)
        for index, seat in enumerate(winners):
            parts.token(board, int(seat), middle + 60 * (index - (len(winners) - 1) / 2), 312, 24)
        return
    doing = f"Player {state.actor} {_DOING.get(Phase(state.phase), 'rolls')}"
    board.text(middle, 172, "Who goes first?" if state.phase == Phase.FIRST else doing, 26, LIGHT, "middle", bold=True)
    if state.partner == NOBODY:
        _dice(board, state)
    else:
        _offer(board, state)
    facts = {
        f"Storm card: {_storm_card(state.storm_card % len(STORM_CARD_NAMES))}": state.storm_card != NOBODY,
        f"Player {state.turn}'s turn": state.actor != state.turn and state.phase != Phase.DROP,
        f"Player {state.surge_drawer} drew the surge": state.surge_drawer != NOBODY,
        "A Storm card is due": state.passed_go,
        "The turn is ending": state.turn_is_ending,
        f"Offers made: {state.offers_made} of {rules.trade_offers}": state.offers_made,
    }
    parts.paragraph(board, Rect(130, 334, 460, 36), " · ".join(fact for fact in facts if facts[fact]), 15, GOLD)


def _dice(board: Panel, state: RoyaleState) -> None:
    number, action = Rect(262, 212, 80, 80), Rect(378, 212, 80, 80)
    for rect in (number, action):
        board.box(rect.inset(1), None, 16, EDGE, 1.5)
    if state.roll:
        parts.die(board, number, int(state.roll))
    elif state.moved:
        icon(board, "tick", *number.centre, 34, EDGE, CARD)
    face = "" if state.face == NOBODY else Face(state.face).label
    if face:
        parts.die(board, action, guide.FACE_ICONS[face], GOLD)
    captions = f"move {state.roll}" if state.roll else "moved" if state.moved else "number die", face or "action die"
    for rect, caption, live in zip((number, action), captions, (state.roll, face), strict=True):
        board.text(rect.centre[0], rect.bottom + 18, caption, 16, LIGHT if live else FAINT, "middle")
    board.spot(number, ["move", "end", "jail:roll", "roll"])
    board.spot(action, ["bandage", "boogie"])


def _offer(board: Panel, state: RoyaleState) -> None:
    for left, seat, side in ((128, state.turn, state.given), (364, state.partner, state.asked)):
        board.box(Rect(left, 202, 228, 126), CARD, 10, GOLD, 1.5)
        parts.token(board, seat, left + 22, 222, 10)
        board.text(left + 40, 222, f"Player {seat} gives", 15, bold=True)
        places = [
            Chip(f"{2 * at + 1} {LOCATION_NAMES[at]}", "pin", _SETS[at // 2]) for at in side[:LOCATIONS].nonzero()[0]
        ]
        parts.chips(board, Rect(left + 10, 242, 208, 78), places + _cards(side[LOCATIONS:]), 16)


def _decks(board: Panel, state: RoyaleState, unseen: int) -> None:
    """`unseen` of the loot cards that are listed are really face down in other players' hands."""
    loot = f"Loot deck · {state.loot_deck.sum() - unseen}" + (f" + {unseen} held" if unseen else "")
    spent = [_LOOT[card][0] for card in state.spent if card != NOBODY]
    storms = [Chip(_counted(_storm_card(card), copies)) for card, copies in enumerate(state.storm_deck) if copies]
    for left, title, picture, colour, cards, under in (
        (128, loot, "chest", GOLD, _cards(state.loot_deck), spent),
        (364, f"Storm deck · {state.storm_deck.sum()}", "bolt", VIOLET, storms, ["Surge"] * int(state.surge_under)),
    ):
        board.box(Rect(left, 378, 228, 214), CARD, 10)
        icon(board, picture, left + 20, 397, 18, colour, CARD)
        parts.heading(board, left + 36, 397, title)
        parts.chips(board, Rect(left + 10, 414, 208, 140), cards, 13)
        if under:
            parts.paragraph(board, Rect(left + 10, 556, 208, 32), f"Then: {', '.join(under)}", 12, FAINT)


def _players(position: State, face_down: Array) -> Panel:
    state, rules, count = position.record, position.game.rules, position.game.num_players
    pitch = min(132, (BOARD - MARGIN - 3) // count)
    panel = Panel(SIDEBAR, pitch * count + MARGIN + 3)
    for seat in range(count):
        card = Rect(MARGIN, MARGIN + 1.5 + seat * pitch, SIDEBAR - 2 * MARGIN, pitch - MARGIN)
        hp, steps, space = int(state.hp[seat]), (seat - state.actor) % count, state.position[seat]
        parts.seat_card(panel, card, seat, f"Player {seat}", to_move=position.to_move == seat, out=hp == 0)
        icon(panel, "heart" if hp else "skull", card.right - 22, card.y + 21, 20, RED if hp else FAINT, CARD)
        panel.text(
            card.right - 38, card.y + 21, hp or "out", 22 if hp else 16, LIGHT if hp else FAINT, "end", bold=True
        )
        notes = []
        if hp:
            parts.meter(panel, Rect(card.x + 12, card.y + 39, card.width - 24, 7), hp, int(rules.max_hp), SEATS[seat])
        if state.jail[seat]:
            notes = [Chip("In Jail" if state.jail[seat] == Jail.JAILED else "In Jail, failed once", "lock", RED)]
        elif space != NOBODY:
            notes = [
                Chip(f"{space} {space_name(space)}", "pin", SEATS[seat]) if hp else Chip(f"Left on {space}:", "bag")
            ]
        bounces = [f"use:bouncer:+{steps}:{length}" for length in range(1, LONGEST_BOUNCE + 1)]
        panel.spot(card, [f"shoot:+{steps}", f"use:clinger:+{steps}", f"offer:+{steps}", *bounces])
        hand = _cards(state.hand[seat] - state.face_down[seat], usable=seat == position.to_move)
        hand += _cards(state.face_down[seat], usable=seat == position.to_move, note=" (face down)")
        if face_down[seat] and not state.face_down[seat].any():
            hand.append(Chip(_counted("Face down", face_down[seat]), "chest", FAINT))
        parts.chips(panel, Rect(card.x + 12, card.y + 53, card.width - 24, card.height - 57), notes + hand)
    return panel


def _cards(counts: Array, *, usable: bool = False, note: str = "") -> list[Chip]:
    return [
        Chip(_counted(name, counts[card]) + note, picture, colour, (f"use:{card.label}",) * usable)
        for card, (name, picture, colour) in zip(Loot, _LOOT, strict=True)
        if counts[card]
    ]


def _counted(name: str, copies: int) -> str:
    return name if copies == 1 else f"{name} x{copies}"


def _storm_card(card: int) -> str:
    name = STORM_CARD_NAMES[card].replace("_", " ").capitalize()
    return "GO" if name == "Go" else name
