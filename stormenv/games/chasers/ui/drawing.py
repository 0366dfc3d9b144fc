"""The van on the road to the storm, with the skills and the deck under it and the team beside it."""

import math

from stormenv.drawing import Panel, Rect, Scene, parts
from stormenv.drawing.colours import BLUE, CARD, EDGE, FAINT, GOLD, GREEN, INK, LIGHT, PAPER, RAISED, RED, blend
from stormenv.drawing.icons import icon
from stormenv.drawing.parts import BOARD, MARGIN, SIDEBAR
from stormenv.games.chasers.options import Card
from stormenv.games.chasers.rules.attempts import DRIVE, needed_roll
from stormenv.games.chasers.rules.pieces import CLOSEST, DIE_SIDES, FURTHEST, GEARS, SKILLS, Effect, Gear, Skill
from stormenv.games.chasers.rules.secrets import assigned_values
from stormenv.games.chasers.state import Attempt, Phase, Status, awaits_opener
from stormenv.games.chasers.ui import guide
from stormenv.games.chasers.ui.text import card_effect, card_name, deck_of, seen_sheet
from stormenv.kit import NOBODY, TERMINAL, State

_VIEW = Rect(MARGIN, 76, BOARD - 2 * MARGIN, 268)
_HORIZON = _VIEW.bottom - 78
_STOP = 116
"""The length of road for each Proximity."""
_SKILL_ICONS = ("wheel", "pin", "signal", "wrench")
_SKILL_ACTIONS = (("drive:closer", "drive:away"), ("track",), ("data",), tuple(f"fix:{g}" for g in Gear.labels()))
_GEAR_NAMES = ("Engine", "GPS", "Antenna")
_EFFECTS = {
    Effect.NONE: ("cloud", "#667085"),
    Effect.TIME_CHECK: ("clock", "#1c8a5a"),
    Effect.DAMAGE: ("bolt", "#c96a12"),
    Effect.KNOCK_OUT_ONE: ("star", "#c2352b"),
    Effect.KNOCK_OUT_ALL: ("skull", "#c2352b"),
    Effect.DEBUFF: ("rain", "#2f6fc0"),
    Effect.SHIFT: ("swerve", "#6b46c1"),
}
_ENDINGS = {Phase.ESCAPE: "Escaped", Phase.DEATH: "A player died", Phase.STORM_LOST: "Outlasted the storm"}


def draw(position: State, viewer: int | None = None) -> Scene:
    board = Panel(BOARD, BOARD)
    _score(board, position)
    _landscape(board)
    _road(board, position)
    _skills(board, position)
    _deck(board, position)
    return Scene(
        [board, _team(position, viewer)],
        guide.prompt(position),
        guide=guide.guide(position),
        standings=guide.standings(position),
    )


def _score(board: Panel, position: State) -> None:
    state, rules = position.record, position.game.rules
    parts.heading(board, 16, 20, "Points")
    board.text(16, 49, state.points, 34, GOLD, bold=True)
    parts.heading(board, BOARD - 16, 20, f"Time checks {state.time_checks} of {rules.time_checks_to_end}", "end")
    pitch = min(32, 170 / rules.time_checks_to_end)
    for check in range(rules.time_checks_to_end):
        x, done = BOARD - 16 - pitch * (rules.time_checks_to_end - check - 0.5), check < state.time_checks
        board.circle(x, 49, pitch * 0.44, GREEN if done else None, GREEN if done else EDGE, 1.5)
        if done:
            icon(board, "clock", x, 49, pitch * 0.7, INK, GREEN)
    over = state.to_move == TERMINAL
    board.text(BOARD / 2 - 20, 30, _title(position), 26, GOLD if over else LIGHT, "middle", bold=True, fit=370)
    board.text(
        BOARD / 2 - 20,
        57,
        f"The last time check is worth {rules.bonus} more" * bool(rules.bonus and not over),
        13,
        FAINT,
        "middle",
    )


def _title(position: State) -> str:
    state, phase = position.record, Phase(position.record.phase)
    if phase in _ENDINGS:
        return f"{_ENDINGS[phase]}: the team scores {position.returns()[0]:g}"
    if state.captain == NOBODY:
        return "Who is the captain?"
    if awaits_opener(state):
        return "Who opens the round?"
    if phase == Phase.CHECK:
        return f"Player {state.actor} rolls: {Attempt(state.attempt).label.replace('_', ' ')}"
    titles = {
        Phase.SHEET_ROLL: "Player {} rolls a sheet",
        Phase.ASSIGN: "Player {} fills in a sheet",
        Phase.ACT: "Player {} to act",
        Phase.REVEAL: "Player {} sees the top card",
        Phase.SECOND_CHECK: "Player {} tracks again",
        Phase.SHUFFLE: "Player {} shuffles or keeps",
        Phase.FIRST_CARD: "The first card is drawn",
        Phase.SECOND_CARD: "The second card is drawn",
        Phase.VICTIM: "Someone is knocked out",
    }
    return titles[phase].format(state.actor)


def _landscape(board: Panel) -> None:
    """Clear sky on the left, and a funnel on the right."""
    sky, field = ("#8fc6e8", "#2c3552"), ("#6fa863", "#2b4638")
    for step in range(6):
        x = _VIEW.x + step * _STOP
        width = _VIEW.right - x
        board.box(Rect(x, _VIEW.y, width, _HORIZON - _VIEW.y), blend(*sky, step / 5))
        board.box(Rect(x, _HORIZON, width, _VIEW.bottom - _HORIZON), blend(*field, step / 5))
    board.circle(64, _VIEW.y + 50, 24, "#ffe9a8")
    icon(board, "cloud", 196, _VIEW.y + 44, 62, "#dcebf5", CARD)
    icon(board, "cloud", 318, _VIEW.y + 52, 78, "#a9b8cf", CARD)
    for drop in range(27):
        x, y = 396 + drop % 9 * 22 + drop // 9 * 7, _VIEW.y + 84 + drop // 9 * 28 + drop % 2 * 10
        board.line([(x, y), (x - 5, y + 13)], "#8fa3c7", 1.6)
    for ring in range(12):
        x, reach = 640 + 13 * math.sin(ring * 0.62), 60 * 0.84**ring + 3
        shade = "#c3cbe0" if ring % 2 else "#9aa5c4"
        board.box(Rect(x - reach, _VIEW.y + 62 + ring * 12, 2 * reach, 14), shade, 7)
    for shade, lift in (("#66729a", 0), ("#424c70", 7), ("#323a58", 24)):
        for x, y, radius in ((424, 38, 22), (462, 38, 32), (512, 42, 38), (566, 44, 40), (620, 46, 42), (670, 46, 42)):
            board.circle(x, _VIEW.y + y - lift / 2, radius - lift / 2, shade)
        board.box(Rect(462, _VIEW.y, _VIEW.right - 462, 46 - lift), shade)
    icon(board, "bolt", 560, _VIEW.y + 98, 50, GOLD, CARD)


def _road(board: Panel, position: State) -> None:
    state, road = position.record, Rect(_VIEW.x, _HORIZON + 10, _VIEW.width, 30)
    board.box(road, "#2a2f3c")
    for dash in range(16, BOARD - 30, 36):
        board.line([(dash, road.centre[1]), (dash + 16, road.centre[1])], "#8d93a3", 2)
    here = 0 if state.phase == Phase.ESCAPE else int(state.proximity)
    for proximity in range(CLOSEST + 1):
        x = _VIEW.x + (proximity + 0.5) * _STOP
        sign, lit = Rect(x - 52, road.bottom + 6, 104, 26), proximity == here
        board.box(sign, GOLD if lit else INK, 13)
        words = f"Proximity {proximity}" if proximity else "Escape"
        board.text(*sign.centre, words, 15, INK if lit else LIGHT, "middle", bold=lit)
        if not lit and proximity in (min(here + DRIVE, CLOSEST), max(here - DRIVE, 0)):
            board.spot(Rect(x - 56, road.y - 4, 112, 70), ["drive:closer" if proximity > here else "drive:away"])
    _van(board, position, _VIEW.x + (here + 0.5) * _STOP, road.y + 10)


def _van(board: Panel, position: State, x: float, ground: float) -> None:
    outline = ((-50, -2), (-50, -44), (-45, -49), (22, -49), (37, -28), (50, -24), (52, -2))
    board.line([(x - 30, ground - 49), (x - 30, ground - 62)], INK, 3)
    icon(board, "signal", x - 30, ground - 64, 30, LIGHT, CARD)
    board.polygon([(x + across, ground + down) for across, down in outline], PAPER, INK, 2)
    board.box(Rect(x - 49, ground - 20, 100, 6), "#e2691f")
    board.polygon([(x - 45, ground - 44), (x + 19, ground - 44), (x + 33, ground - 25), (x - 45, ground - 25)], RAISED)
    for seat in range(position.game.num_players):
        asleep = position.record.status[seat] == Status.KNOCKED_OUT
        parts.token(board, seat, x + 17 - seat * 17.5, ground - 34.5, 7, faded=asleep)
    for wheel in (-28, 30):
        board.circle(x + wheel, ground, 11, INK, "#8d93a3", 1.5)
        board.circle(x + wheel, ground, 4, FAINT)


def _skills(board: Panel, position: State) -> None:
    state, pitch = position.record, (BOARD - MARGIN) / SKILLS
    for skill in Skill:
        card = Rect(MARGIN + skill * pitch, 352, pitch - MARGIN, 84)
        broken, used = skill < GEARS and state.damaged[skill], state.attempted[skill]
        ink = FAINT if broken or used else LIGHT
        board.box(card, CARD, 10, RED if broken else None, 2)
        icon(board, _SKILL_ICONS[skill], card.x + 24, card.y + 23, 24, ink, CARD)
        board.text(card.x + 44, card.y + 23, skill.label.capitalize(), 17, ink, bold=True)
        if state.debuffs[skill]:
            board.text(card.right - 8, card.y + 23, f"-{state.debuffs[skill]}", 18, BLUE, "end", bold=True)
        gear = f"{_GEAR_NAMES[skill]} {'damaged' if broken else 'works'}" if skill < GEARS else "Needs no gear"
        for y, fine, words in ((50, not broken, gear), (69, not used, "Tried this round" if used else "Not yet tried")):
            colour = GREEN if fine else RED
            icon(board, "tick" if fine else "no", card.x + 24, card.y + y, 13, colour, CARD)
            board.text(card.x + 44, card.y + y, words, 14, FAINT if fine else LIGHT, fit=card.width - 50)
        board.spot(card, [f"fix:{Gear(skill).label}"] if broken else _SKILL_ACTIONS[skill])


def _deck(board: Panel, position: State) -> None:
    state, deck = position.record, deck_of(position)
    parts.heading(board, 16, 456, f"Deck · {state.deck.sum()} of {position.game.rules.cards} cards left")
    board.text(BOARD - 16, 456, "A card strikes only at its marked Proximities", 13, FAINT, "end")
    columns = 3 if len(deck) <= 9 else 4 if len(deck) <= 12 else 5 if len(deck) <= 20 else 6
    width, height = (BOARD - MARGIN) / columns, min(248 / math.ceil(len(deck) / columns), 110)
    for kind, card in enumerate(deck):
        row, column = divmod(kind, columns)
        rect = Rect(MARGIN + column * width, 472 + row * height, width - MARGIN, height - MARGIN)
        _card(board, rect, card, int(state.deck[kind]), int(state.proximity))
        for marked, words in ((state.top, "ON TOP"), (state.pending, "STRIKING")):
            if marked == kind:
                board.box(rect, None, 8, GOLD, 4)
                tag = Rect(rect.right - 84, rect.y - 8, 78, 17)
                board.box(tag, GOLD, 8)
                board.text(*tag.centre, words, 12, INK, "middle", bold=True)
                board.spot(rect, ["shuffle", "keep"])


def _card(board: Panel, rect: Rect, card: Card, left: int, proximity: int) -> None:
    unit, (picture, colour) = min(rect.height / 74, rect.width / 170), _EFFECTS[card.effect]
    face, ink, colour = (PAPER, INK, colour) if left else (CARD, FAINT, EDGE)
    board.box(rect, face, 8)
    icon(board, picture, rect.x + 23 * unit, rect.y + 26 * unit, 28 * unit, colour, face)
    x, room = rect.x + 44 * unit, rect.width - 50 * unit
    board.text(x, rect.y + 18 * unit, card_name(card), 15 * unit, ink, bold=True, fit=room)
    board.text(x, rect.y + 36 * unit, card_effect(card), 13 * unit, ink, fit=room)
    y = rect.bottom - 15 * unit
    for step in range(FURTHEST, CLOSEST + 1):
        at, strikes = rect.x + (step * 21 - 2) * unit, card.proximity[0] <= step <= card.proximity[1]
        board.circle(at, y, (9 if strikes else 2) * unit, colour if strikes else blend(face, ink, 0.3))
        if strikes:
            board.text(at, y, step, 12 * unit, LIGHT, "middle", bold=True)
        if strikes and left and step == proximity:
            board.circle(at, y, 10.5 * unit, None, INK, 2.2 * unit)
    board.text(rect.right - 9 * unit, y, f"{left} left", 14 * unit, ink, "end", bold=left > 0)


def _team(position: State, viewer: int | None) -> Panel:
    state, rules, count = position.record, position.game.rules, position.game.num_players
    pitch = (BOARD - MARGIN) // 4
    panel = Panel(SIDEBAR, pitch * count + MARGIN)
    for seat in range(count):
        card = Rect(MARGIN, MARGIN + seat * pitch, SIDEBAR - 2 * MARGIN, pitch - MARGIN)
        status = Status(state.status[seat])
        asleep = status == Status.KNOCKED_OUT
        title = f"Player {seat}" + ", captain" * bool(rules.anonymous_seats and state.captain == seat)
        parts.seat_card(panel, card, seat, title, to_move=position.to_move == seat, out=asleep)
        if state.phase >= Phase.ACT:
            words = status.label.replace("_", " ")
            panel.text(card.right - 14, card.y + 22, words, 14, RED if asleep else FAINT, "end", bold=asleep)
        _sheet(panel, position, seat, viewer, card)
        knockouts, most = int(state.knockouts[seat]), int(rules.knockouts_to_die)
        panel.text(card.x + 14, card.bottom - 17, f"Knockouts {knockouts} of {most}", 14, LIGHT if knockouts else FAINT)
        parts.meter(panel, Rect(card.x + 148, card.bottom - 22, card.width - 162, 10), knockouts, most, RED)
    return panel


def _sheet(panel: Panel, position: State, seat: int, viewer: int | None, card: Rect) -> None:
    """A die for each stat. In set-up, values that have no skill yet are grey."""
    state, pitch, assigned = position.record, (card.width - 16) / SKILLS, assigned_values(position.record, seat)
    for skill in Skill:
        x, value = card.x + 8 + (skill + 0.5) * pitch, int(state.sheets[seat, skill])
        face = Rect.around(x, card.y + 86, 20)
        label = skill.label.capitalize() if skill < assigned else "to assign"
        panel.text(x, card.y + 53, label, 14, LIGHT if skill < assigned else FAINT, "middle")
        if viewer not in (None, seat):
            panel.box(face, RAISED if value else None, 8, EDGE, 1.5)
            panel.text(*face.centre, seen_sheet(position, seat, viewer)[skill], 17, LIGHT, "middle", bold=True)
            continue
        if value:
            parts.die(panel, face, value, LIGHT if skill < assigned else FAINT)
        else:
            panel.box(face, None, 8, EDGE, 1.5)
        if skill >= assigned and seat == position.to_move:
            panel.spot(face.inset(-8), [f"assign:{value}"])
        elif skill < assigned:
            needed = min(DIE_SIDES, needed_roll(state, seat, int(skill)))
            words = "roll 1" if needed == 1 else f"roll 1-{needed}"
            panel.text(x, card.y + 121, words, 14, BLUE if needed < value else FAINT, "middle", bold=needed < value)
            if seat == position.to_move:
                panel.spot(Rect(x - pitch / 2 + 2, card.y + 42, pitch - 4, 92), _SKILL_ACTIONS[skill])
