"""A position of a live game, as the page is sent it."""

import functools
from collections.abc import Callable
from typing import Any

from stormagents.play import words
from stormagents.play.insight import default_adviser
from stormagents.play.live_game import LiveGame
from stormagents.text.story import result
from stormenv import CHANCE
from stormenv.drawing import Panel, scene_of
from stormenv.drawing.parts import token
from stormenv.drawing.vector import panel_svg

LOG_LINES = 120
TRAY_DICE = 14


def view(live: LiveGame, stop: int | None = None) -> dict[str, Any]:
    last = len(live.stops) - 1
    stop = last if stop is None else stop
    node = live.node_at(stop)
    game, state = live.game, live.nodes[node].state
    scene = scene_of(state)
    groups = words.menu(state) if stop == last and live.waits_for_person else []
    legal = {choice.name for group in groups for choice in group.choices}
    for panel in scene.panels:
        panel.write_names(live.seats)
    log = [_line(live, index, scene.guide.die) for index in range(max(1, node + 1 - LOG_LINES), node + 1)]
    return {
        "game": game.name,
        "seed": str(live.seed),
        "seats": live.seats,
        "tokens": [_token(seat) for seat in range(game.num_players)],
        "agents": live.roster.names(game),
        "adviser": default_adviser(live.roster, game),
        "how_to_play": scene.guide.how_to_play,
        "revision": live.revision,
        "only_watched": live.only_watched,
        "waits_for_agent": live.waits_for_agent,
        "can_undo": live.can_undo,
        "at": stop,
        "last": last,
        "to_move": state.to_move if state.to_move >= 0 else None,
        "result": result(state, live.seats),
        "text": state.describe(),
        "panels": [_panel(panel, legal) for panel in scene.panels],
        "prompt": scene.prompt if groups else "",
        "groups": [
            {"description": group.description, "choices": [choice._asdict() for choice in group.choices]}
            for group in groups
        ],
        "forms": {
            name: form._asdict() | {"parts": [part._asdict() for part in form.parts]}
            for name, form in scene.forms.items()
            if name in legal
        },
        "log": log,
        "tray": _last_roll(log),
        "dice": {line["die"]: _die(scene.guide.die, line["die"]) for line in log if line["die"]},
    }


def _panel(panel: Panel, legal: set[str]) -> dict[str, Any]:
    spots = [
        {"rect": [float(each) for each in spot.rect], "actions": actions}
        for spot in panel.spots
        if (actions := [action for action in spot.actions if action in legal])
    ]
    return {"svg": panel_svg(panel), "width": panel.width, "height": panel.height, "spots": spots}


def _line(live: LiveGame, node: int, die: Callable[[str], Panel | None]) -> dict[str, Any]:
    mover, move = live.nodes[node - 1].state.to_move, live.nodes[node].move
    drawn = live.nodes[node].deal.draws - live.nodes[node - 1].deal.draws
    return {
        "roll": int(drawn.argmax()),  # dice of one kind and one owner are shown together
        "text": live.told(node),
        "seat": None if mover == CHANCE else mover,
        "die": move if mover == CHANCE and _die(die, move) else None,
    }


def _last_roll(log: list[dict[str, Any]]) -> list[dict[str, Any]]:
    roll: list[dict[str, Any]] = []
    for line in reversed(log):
        if line["die"]:
            roll.insert(0, line)
        elif roll:
            break
    return roll[-TRAY_DICE:]


@functools.lru_cache(maxsize=256)
def _die(die: Callable[[str], Panel | None], outcome: str) -> str | None:
    return panel_svg(panel) if (panel := die(outcome)) else None


@functools.cache
def _token(seat: int) -> str:
    panel = Panel(32, 32)
    token(panel, seat, 16, 15, 11.5)
    return panel_svg(panel)
