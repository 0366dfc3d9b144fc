"""What the rules report, in words. A report of a change in HP or in ownership comes just before the change."""

from collections.abc import Sequence
from typing import Any

from stormenv.games.royale.actions import LONGEST_BOUNCE
from stormenv.games.royale.rules.board import (
    GO,
    GROUND,
    JAIL,
    LOCATIONS,
    Ground,
    Loot,
    Storm,
    location_at,
    location_space,
)
from stormenv.games.royale.rules.combat import CLINGER_DAMAGE, MED_KIT_HP, STINK_BOMB_DAMAGE
from stormenv.games.royale.state import RoyaleState
from stormenv.games.royale.ui.text import place
from stormenv.kit import NOBODY, State

LOOT = {
    Loot.RARE_WEAPON: "Its holder's shots take 2 HP.",
    Loot.EPIC_WEAPON: "Its holder's shots take 3 HP.",
    Loot.LEGENDARY_WEAPON: "Its holder's shots take 4 HP.",
    Loot.SCOPE: "Its holder can shoot anyone, anywhere.",
    Loot.BUSH: "Boogie bombs miss its holder.",
    Loot.STINK_BOMB: f"Used once, with crosshairs, it takes {STINK_BOMB_DAMAGE} HP from every rival in sight.",
    Loot.CLINGER: f"Used once, it takes {CLINGER_DAMAGE} HP from every rival on one space.",
    Loot.BOUNCER: f"Used once, it moves any player 1 to {LONGEST_BOUNCE} spaces.",
    Loot.MED_KIT: f"Used once, it heals {MED_KIT_HP} HP.",
    Loot.CHUG_JUG: "Used once, it heals fully.",
}
_TAKES = {
    Storm.CAMPFIRE: "a campfire",
    Storm.LOCATION: "any location",
    Storm.OWN_LOCATION: "one of the drawer's own locations, if it has any",
    Storm.DEAREST: "a location of the highest cost",
    Storm.CHEAPEST: "a location of the lowest cost",
}
_SENTENCES = {
    "lands": "Player {seat} lands on {space}.",
    "hits_wall": "The wall on {space} ends the move, and falls.",
    "picks_up": "Player {seat} picks up {cards}.",
    "unclaimed": "It is unclaimed.",
    "chest": "The chest gives a loot card.",
    "empty_chest": "No loot is left.",
    "jailed": "Player {seat} is sent to Jail.",
    "leaves_jail": "That opens the Jail.",
    "stays_in_jail": "It is not a 6, so the turn ends in Jail.",
    "time_served": "It is not a 6, so the turn ends. But that was a second miss, which opens the Jail.",
    "bush": "Player {seat}'s bush keeps it safe.",
    "walls_fall": "All walls fall.",
    "drops_cards": "It leaves {cards} on its space.",
    "frees_locations": "Its locations are free again.",
    "storm_for_go": "For reaching GO this turn, player {turn} must draw a Storm card.",
    "storm_for_jail": "Going to Jail calls for a Storm card.",
    "surge": "In a surge, each player rolls and loses that much HP.",
    "storm_misses": "The Storm has nothing left to take for that card.",
    "offer": "It offers {given} to player {partner}, for {asked}.",
    "trade": "Player {turn} gives {given}, and gets {asked}.",
    "no_trade": "Player {turn} keeps {given}, and does not get {asked}.",
    "turn": "It is player {seat}'s turn.",
}


def explain(position: State, kind: str, facts: dict[str, Any]) -> str:
    state, seat = position.record, facts.get("seat", NOBODY)
    match kind:
        case "gains_hp" if not facts["hp"]:
            return f"Player {seat} is already at full HP."
        case "gains_hp" | "loses_hp":
            change, left = facts["hp"], state.hp[seat] + facts["hp"]
            fate = f"has {left}" if left else "is out"
            return f"Player {seat} {'gains' if change > 0 else 'loses'} {abs(change)} HP, and {fate}."
        case "enters_go":
            return f"Player {seat} reaches GO, which {'no longer heals' if state.stormed[GO] else 'heals'}."
        case "ground":
            return _why_it_matters(state, seat, facts["space"])
        case "loot" | "face_down":
            return "It stays face down. " * (kind == "face_down") + LOOT[facts["card"]]
        case "storm_card":
            return f"The Storm takes {_TAKES.get(facts['card'], 'the space that the card names')}."
        case "stormed":
            return _what_the_storm_does(position, facts["space"])
        case "ending":
            return _why_it_ended(position)
    wording = {"space": place, "cards": _cards, "given": assets_named, "asked": assets_named}
    words = {name: wording.get(name, str)(fact) for name, fact in facts.items()}  # type: ignore[operator]
    return _SENTENCES[kind].format(turn=state.turn, partner=state.partner, **words)


def _why_it_matters(state: RoyaleState, seat: int, space: int) -> str:
    if state.stormed[space]:
        return "The Storm is there."
    if GROUND[space] != Ground.LOCATION:
        return "The campfire heals." if GROUND[space] == Ground.CAMPFIRE else "The spikes hurt."
    owner = state.owner[location_at(space)]
    return "Owning both of that set heals." if owner == seat else f"Player {owner} owns it."


def _what_the_storm_does(position: State, space: int) -> str:
    state, words = position.record, f"Landing there now costs {position.game.rules.storm_cost[space]} HP."
    if GROUND[space] == Ground.LOCATION and (owner := state.owner[location_at(space)]) != NOBODY:
        return f"{words} Player {owner} loses the location."
    return f"{words} Jail holds nobody any more." if space == JAIL else words


def _why_it_ended(position: State) -> str:
    standing = {seat: hp for seat, hp in enumerate(position.record.hp) if hp}
    if len(standing) == 1:
        return f"Only player {min(standing)} has any HP left."
    counts = ", ".join(f"player {seat} has {hp}" for seat, hp in standing.items())
    return f"Turn {position.game.rules.max_turns} was the last, so the most HP wins: {counts}."


def _cards(counts: Sequence[int]) -> str:
    names = (label.replace("_", " ") for label in Loot.labels())
    return " and ".join(
        f"the {name}" if n == 1 else f"{n} {name} cards" for name, n in zip(names, counts, strict=True) if n
    )


def assets_named(side: Sequence[int]) -> str:
    places = [place(location_space(location)) for location in range(LOCATIONS) if side[location]]
    return " and ".join(filter(None, [*places, _cards(side[LOCATIONS:])]))
