"""The dungeon, with what is happening above it, its monsters under it and the guilds beside it."""

from stormenv.drawing import Panel, Rect, Scene, parts
from stormenv.drawing.colours import CARD, EDGE, FAINT, GOLD, GREEN, LIGHT, RAISED, RED, SEATS
from stormenv.drawing.icons import icon
from stormenv.drawing.parts import BOARD, MARGIN, SIDEBAR, Chip
from stormenv.games.riders.actions import Act
from stormenv.games.riders.rules.figures import dice_of, is_ranged
from stormenv.games.riders.rules.limits import Direction
from stormenv.games.riders.rules.quests import quests_done
from stormenv.games.riders.rules.weapons import defense_dice
from stormenv.games.riders.state import Phase
from stormenv.games.riders.ui import drawing_map, effects, guide
from stormenv.games.riders.ui.drawing_map import HERO_ICONS, Dungeon, figure_actions, monster_look, mount_icon
from stormenv.games.riders.ui.text import (
    action_at,
    counted,
    figure_name,
    map_title,
    options_of,
    rules_of,
    thing_named,
    weapon_name,
)
from stormenv.kit import NOBODY, TERMINAL, State

_DOING = {
    Phase.FIRST: "Who goes first?",
    Phase.STEED: "{player} picks a mount",
    Phase.UPGRADE: "{player} picks an upgrade",
    Phase.RIDER: "{player} picks a rider",
    Phase.TURN: "{player} activates or rests",
    Phase.ACT: "{active} to act",
    Phase.TARGET: "{active} picks a target",
    Phase.SPLIT: "{target} shares {wounds} with its mount",
    Phase.SHOVE: "{active} shoves",
    Phase.REVIVE: "{player} brings back the mount",
    Phase.PLACE_RIDER: "{active} comes back, mounted",
    Phase.PLACE: "{active} comes back",
    Phase.ATTACK_ROLL: "{attacker} attacks {target}",
    Phase.DEFENSE_ROLL: "{target} defends against {hits}",
    Phase.SPAWN: "{spawning} comes back",
}


def draw(position: State) -> Scene:
    board = Panel(BOARD, BOARD)
    _status(board, position)
    Dungeon(board, position).draw()
    _key(board, position)
    _bestiary(board, position)
    if position.record.phase in (Phase.STEED, Phase.UPGRADE, Phase.RIDER):
        _stable(board, position)
    panels = [board, _guilds(position)]
    return Scene(
        panels,
        guide.prompt(position),
        guide=guide.guide(position),
        standings=guide.standings(position),
        standings_key=guide.standings_key(position),
    )


def _status(board: Panel, position: State) -> None:
    state, rules = position.record, rules_of(position)
    parts.heading(board, BOARD - 12, 20, f"Round {state.rounds + 1} of {rules.max_rounds}", "end")
    if state.phase != Phase.FIRST:
        board.text(BOARD - 12, 40, f"player {state.first} opens", 13, FAINT, "end")
    if seed := map_title(position):
        board.text(BOARD - 12, 58, seed, 13, FAINT, "end")
    if state.to_move == TERMINAL:
        returns = position.returns()
        winners = [str(seat) for seat, value in enumerate(returns) if value == max(returns)]
        title = f"Player {winners[0]} wins" if len(winners) == 1 else f"Players {', '.join(winners)} win"
        icon(board, "crown", 42, 30, 30, GOLD, CARD)
        board.text(68, 31, title, 26, GOLD, bold=True)
        return
    roles = ("active", "attacker", "target", "spawning", "guard", "avenger")
    names = {role: figure_name(position, state[role]) for role in roles if state[role] != NOBODY}
    amounts = {"hits": counted(state.hits, "hit"), "wounds": counted(state.hits, "wound")}
    title = _DOING[Phase(state.phase)].format(player=f"player {state.turn}", **amounts, **names)
    title = "Which map?" if state.digits else title
    board.text(26, 21, title[0].upper() + title[1:], 22, bold=True, fit=550)
    facts = []
    if state.phase in (Phase.ATTACK_ROLL, Phase.DEFENSE_ROLL):
        facts += [f"dice left {state.dice}", f"rerolls {state.rerolls}", f"successes {state.successes}"]
    if state.active != NOBODY and not state.resting:
        facts += [f"movement left {state.points}", "attack used" if state.attacked else "attack unused"]
    if state.weapon != NOBODY:
        facts.append(f"with the {weapon_name(position, state.weapon)}")
    facts += [f"{what} {names[role]}" for role, what in (("guard", "guard:"), ("avenger", "payback:")) if role in names]
    if state.heading != NOBODY:
        facts.append(f"then a step {Direction(state.heading).label}")
    board.text(26, 46, "  ·  ".join(facts + ["resting"] * int(state.resting)), 15, GOLD, fit=560)


def _key(board: Panel, position: State) -> None:
    options, x, y = options_of(position), 664, 108
    marks = [("gem", drawing_map.RELIC, "relic")] * bool(options.relics)
    marks += [("spiral", drawing_map.PORTAL, "portal")] * bool(options.portals)
    marks += [("skull", drawing_map.SPAWN, "spawn")] * bool(options.spawns)
    marks += [("", "", "shut door"), ("", "", "open door")] * bool(rules_of(position).doors)
    for picture, colour, words in marks:
        board.box(Rect(x - 24, y - 19, 48, 38), drawing_map.FLOOR, 6)
        if picture:
            icon(board, picture, x, y, 26, colour, drawing_map.FLOOR)
        else:
            drawing_map.draw_door(board, (x - 21, y), (x + 21, y), 5, is_open=words == "open door")
        board.text(x, y + 30, words, 13, FAINT, "middle")
        y += 68
    rules = rules_of(position)
    dead = [m for m in range(len(options.monsters)) if position.record.position[rules.first_monster + m] == NOBODY]
    if dead and position.record.phase != Phase.FIRST:
        parts.heading(board, x, y, "Dead", "middle")
        fallen = [Chip(f"#{m}", *monster_look(position, options.monsters[m].kind)) for m in dead]
        parts.chips(board, Rect(x - 50, y + 12, 104, 644 - y), fallen, 12)


def _bestiary(board: Panel, position: State) -> None:
    options = options_of(position)
    kinds = [name for name in options.bestiary if any(monster.kind == name for monster in options.monsters)]
    pitch = (BOARD - MARGIN) / max(3, len(kinds))
    for index, name in enumerate(kinds):
        kind, card = options.bestiary[name], Rect(MARGIN + index * pitch, 668, pitch - MARGIN, 44)
        picture, colour = monster_look(position, name)
        board.box(card, CARD, 8)
        icon(board, picture, card.x + 20, card.centre[1], 26, colour, CARD)
        board.text(card.x + 40, card.y + 13, f"{_titled(name)}: {kind.attack}", 13.5, bold=True, fit=card.width - 44)
        facts = f"defense {kind.defense}, overkill {kind.overkill}, move {kind.move}"
        board.text(card.x + 40, card.y + 31, facts, 12.5, FAINT, fit=card.width - 44)


def _stable(board: Panel, position: State) -> None:
    """The choices of set-up, laid over the middle of the map."""
    options, phase = options_of(position), position.record.phase
    if phase == Phase.STEED:
        offers = [mount_icon(position, index) for index in range(len(options.mounts))]
    elif phase == Phase.UPGRADE:
        offers = ["shield" if gift.defense else "swerve" for gift in options.upgrades.values()]
    else:
        offers = list(HERO_ICONS[: len(options.heroes)])
    pitch = min(168, 560 / len(offers))
    tray = Rect(315 - pitch * len(offers) / 2 - 5, 280, pitch * len(offers) + 10, 178)
    board.box(tray, CARD, 14, EDGE, 2)
    for index, picture in enumerate(offers):
        action = action_at(position, Act[Phase(phase).name], index)
        card = Rect(tray.x + 10 + index * pitch, tray.y + 10, pitch - 10, tray.height - 20)
        board.box(card, RAISED, 10)
        icon(board, picture, card.centre[0], card.y + 44, min(56, card.width - 8), SEATS[position.to_move], RAISED)
        name = _titled(thing_named(position, action))
        board.text(card.centre[0], card.y + 94, name, 19, LIGHT, "middle", bold=True, fit=card.width - 8)
        parts.paragraph(
            board, Rect(card.x + 6, card.y + 108, card.width - 12, 42), effects.offer(position, action), 15, FAINT
        )
        board.spot(card, [action])


def _guilds(position: State) -> Panel:
    state, rules, count = position.record, rules_of(position), position.game.num_players
    pitch = min(237, (BOARD - MARGIN) // count)
    panel = Panel(SIDEBAR, pitch * count + MARGIN)
    for seat in range(count):
        card = Rect(MARGIN, MARGIN + seat * pitch, SIDEBAR - 2 * MARGIN, pitch - MARGIN)
        parts.seat_card(panel, card, seat, f"Player {seat}", to_move=position.to_move == seat)
        icon(panel, "coin", card.right - 20, card.y + 21, 18, GOLD, CARD)
        panel.text(card.right - 34, card.y + 21, state.coins[seat], 17, LIGHT, "end", bold=True)
        height = (card.height - 42) / (rules.heroes + 2.1)
        rows = [
            Rect(card.x + 8, card.y + 38 + row * height, card.width - 16, height) for row in range(rules.heroes + 2)
        ]
        for rank in range(rules.heroes):
            _hero(panel, position, seat, rank, rows[rank])
        _mount(panel, position, seat, rows[-2])
        _quests(panel, position, seat, rows[-1])
    return panel


def _hero(panel: Panel, position: State, seat: int, rank: int, row: Rect) -> None:
    state, rules, options = position.record, rules_of(position), options_of(position)
    figure, (name, hero) = seat * int(rules.heroes) + rank, list(options.heroes.items())[rank]
    on_board = state.position[figure] != NOBODY
    dead = not on_board and state.phase not in (Phase.FIRST, Phase.STEED, Phase.UPGRADE, Phase.RIDER)
    if figure == state.active:
        panel.box(row, None, 6, GOLD, 1)
    _name_and_life(
        panel, row, HERO_ICONS[rank], SEATS[seat], name, 0 if dead else hero.life - state.wounds[figure], hero.life
    )
    icon(panel, "shield", row.x + 159, row.centre[1], 13, FAINT, FAINT)
    dice = defense_dice(state, rules, figure)
    panel.text(row.x + 168, row.centre[1], dice, 14, LIGHT if dice == rules.defense[figure] else GOLD, fit=14)
    panel.spot(row._replace(width=182), figure_actions(position, figure))
    weapons = enumerate(hero.cards, int(rules.first_card[figure]))
    _line_of(panel, row, 185, [_weapon(position, seat, at, card, options.cards[card].attack) for at, card in weapons])


def _mount(panel: Panel, position: State, seat: int, row: Rect) -> None:
    state, options = position.record, options_of(position)
    if (steed := state.steed[seat]) == NOBODY:
        panel.text(row.x + 26, row.centre[1], "No mount yet", 14, FAINT)
        return
    name, mount = list(options.mounts.items())[steed]
    life = mount.life - state.mount_wounds[seat]
    _name_and_life(panel, row, mount_icon(position, steed), SEATS[seat], name, life, mount.life)
    items = [] if state.upgrade[seat] == NOBODY else [Chip(list(options.upgrades)[state.upgrade[seat]])]
    if mount.attack:
        items.append(_weapon(position, seat, int(rules_of(position).mount_weapon), "mount", mount.attack))
    _line_of(panel, row, 185, items)
    heroes = slice(seat * rules_of(position).heroes, (seat + 1) * rules_of(position).heroes)
    if life and not state.mounted[heroes].any():
        panel.text(row.x + 153, row.centre[1], "away", 12, FAINT)
    if seat == position.to_move:
        panel.spot(row._replace(width=182), ["mount", "dismount"])


def _name_and_life(panel: Panel, row: Rect, picture: str, colour: str, name: str, life: int, most: int) -> None:
    y = row.centre[1]
    icon(panel, picture, row.x + 12, y, min(20, row.height - 4), colour if life else EDGE, CARD)
    panel.text(row.x + 26, y, _titled(name), 14.5, LIGHT if life else FAINT, fit=72)
    icon(panel, "heart" if life else "skull", row.x + 107, y, 13, RED if life else FAINT, CARD)
    panel.text(row.x + 116, y, f"{life}/{most}" if life else "dead", 14, LIGHT if life else FAINT, fit=34)


def _weapon(position: State, seat: int, weapon: int, name: str, attack: str | None) -> Chip:
    if attack is None:
        return Chip(name)
    actions = (action_at(position, Act.ATTACK, weapon),) * (seat == position.to_move)
    spent = bool(position.record.exhausted[seat, weapon])
    return Chip(f"{name} {dice_of(attack)}", "bow" if is_ranged(attack) else "sword", GOLD, actions, spent)


def _quests(panel: Panel, position: State, seat: int, row: Rect) -> None:
    state, rules = position.record, rules_of(position)
    rivals = [rival for rival in range(position.game.num_players) if rival != seat]
    quests = [(f"P{rival}", state.kills[seat, rival], rules.rival_kills) for rival in rivals]
    quests += [("hunt", state.hunted[seat], rules.hunt)] * bool(rules.hunt)
    quests += [("relic", state.delivered[seat], 1)] * bool(rules.relics)
    tally = f"Quests {quests_done(state, rules, seat)}/{rules.quests_to_win}"
    panel.text(row.x + 3, row.centre[1] + 2, tally, 13, GOLD, bold=True, fit=72)
    items = [Chip(name, "tick", GREEN) if done >= due else Chip(f"{name} {done}/{due}") for name, done, due in quests]
    _line_of(panel, row._replace(y=row.y + 2), 78, items)


def _line_of(panel: Panel, row: Rect, indent: float, items: list[Chip]) -> None:
    parts.chips(panel, Rect(row.x + indent, row.centre[1] - 10, row.width - indent, 21), items, 13)


def _titled(name: str) -> str:
    return name.replace("_", " ").capitalize()
