"""A position of a live game, as the page is sent it."""

import functools
from collections.abc import Callable
from typing import Any

from stormagents.play import words
from stormagents.play.live_game import LiveGame
from stormagents.text import story
from stormenv import CHANCE, TERMINAL
from stormenv.drawing import Panel, scene_of
from stormenv.drawing.parts import token
from stormenv.drawing.vector import panel_svg


def cover(live: LiveGame) -> dict[str, Any]:
    """All that is sent of a game until someone claims the screen."""
    public = {"game": live.game.id.removesuffix("-v0"), "seats": live.seats, "revision": live.revision}
    return public | {"is_covered": True, "claimants": live.claimants}


def view(live: LiveGame, stop: int | None = None, known: str = "") -> dict[str, Any]:
    """It has only what `live.viewer` may know. `known` is the `log_id` of a log that the page already has."""
    last = len(live.stops) - 1
    stop = last if stop is None else stop
    node = live.node_at(stop)
    game, state = live.game, live.nodes[node].state
    scene = scene_of(state, seat=live.viewer)
    is_asked = stop == last and live.waits_for_person and not live.waits_for_handover
    groups = words.menu(live.nodes[node].seen) if is_asked else []
    legal = {choice.name for group in groups for choice in group.choices}
    for panel in scene.panels:
        panel.write_names(live.seats)
    return {
        "game": game.id.removesuffix("-v0"),
        "seed": live.shown_seed,
        "seats": live.seats,
        "tokens": [_token(seat) for seat in range(game.num_players)],
        "agents": live.roster.names(game),
        "adviser": live.roster.adviser(game),
        "how_to_play": scene.guide.how_to_play,
        "revision": live.revision,
        "origin": live.origin,
        "claimants": live.claimants,
        "only_watched": live.only_watched,
        "is_over": live.is_over,
        "waits_for_agent": live.waits_for_agent,
        "waits_for_handover": live.waits_for_handover,
        "can_undo": live.can_undo,
        "has_secrets": game.has_secrets,
        "viewer": live.viewer,
        "warnings": live.warnings | ({"save": ""} if live.is_shared and not live.is_over else {}),  # which is refused
        "at": stop,
        "last": last,
        "to_move": state.to_move if state.to_move >= 0 else None,
        "take_over": live.seats_to_take_over(stop),
        "review_seats": live.seats_to_review,
        "result": story.result(state, live.seats),
        "text": state.describe(live.viewer),
        "standings": scene.standings,
        "standings_key": scene.standings_key,
        "panels": [_panel(panel, legal) for panel in scene.panels],
        "prompt": scene.prompt if groups else live.told(node).ending if node and state.to_move == TERMINAL else "",
        "groups": [
            {"description": group.description, "choices": [choice._asdict() for choice in group.choices]}
            for group in groups
        ],
        "forms": {
            name: form._asdict() | {"parts": [part._asdict() for part in form.parts]}
            for name, form in scene.forms.items()
            if name in legal
        },
        **_log(live, node, known),
    }


def _log(live: LiveGame, node: int, known: str) -> dict[str, Any]:
    """The lines up to a node, less those that the page has, and where a person's last choice stands among them."""
    branch, (known_branch, _, count) = f"{live.viewer}.{live.branch}", known.partition("/")
    start = min(node, int(count)) if known_branch == branch and count.isdecimal() else 0
    lines = [_line(live, index) for index in range(start + 1, node + 1)]
    choice = live.last_choice(node, live.viewer)
    return {
        "log_id": f"{branch}/{node}",
        "log_from": start,
        "log": lines,
        "news_from": choice or 0,
        "answer": "" if choice is None else _answer(live, choice, node),
        "dice": {line["die"]: _die(live.guide.die, line["die"]) for line in lines if line["die"]},
    }


def _answer(live: LiveGame, choice: int, node: int) -> str:
    """The reply to a form that was filled in at `choice`, such as an offer."""
    sent = next((index for index in range(choice + 1, node) if not live.nodes[index].form), choice + 1)
    if sent == choice + 1:
        return ""
    reply = live.told(sent + 1)
    return f"{reply.move} {reply.caused}"


def _panel(panel: Panel, legal: set[str]) -> dict[str, Any]:
    spots = [
        {"rect": [float(each) for each in spot.rect], "actions": actions}
        for spot in panel.spots
        if (actions := [action for action in spot.actions if action in legal])
    ]
    return {"svg": panel_svg(panel), "width": panel.width, "height": panel.height, "spots": spots}


def _line(live: LiveGame, node: int) -> dict[str, Any]:
    before, after = live.nodes[node - 1 : node + 1]
    mover, move, told = before.state.to_move, before.state.name_of(after.move, live.viewer), live.told(node)
    is_die = mover == CHANCE and _die(live.guide.die, move) is not None
    return {
        "text": told.move,
        "caused": f"{told.caused} {told.ending}".strip(),
        "seat": None if mover == CHANCE else mover,
        "die": move if is_die else None,
        "roll": int((after.deal.draws - before.deal.draws).argmax()) if is_die else None,  # its kind and its owner
    }


@functools.lru_cache(maxsize=256)
def _die(die: Callable[[str], Panel | None], outcome: str) -> str | None:
    return panel_svg(panel) if (panel := die(outcome)) else None


@functools.cache
def _token(seat: int) -> str:
    panel = Panel(32, 32)
    token(panel, seat, 16, 15, 11.5)
    return panel_svg(panel)
