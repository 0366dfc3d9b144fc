"""What the rules report, in words. A report of a change in life or in a quest comes just before the change."""

from typing import Any

from stormenv.games.riders.rules.quests import board_quests_done, has_enough_quests, is_winner, quests_done
from stormenv.games.riders.state import Phase, is_monster, life_left, mount_life_left
from stormenv.games.riders.ui.text import counted, figure_name, listed, rules_of, sentence, space_name
from stormenv.kit import State

_NOUNS = {"dice": ("die", "dice"), "hits": ("hit",), "coins": ("coin",), "points": ("movement point",)}
_SENTENCES = {
    "map": "The game is played on map {seed}.",
    "moves": "{figure} is now on {space}.",
    "movement_lost": "It has already moved, so attacking costs it the {points} that it had left.",
    "guard": "{figure} is on guard, and reacts to {provocation} beside it.",
    "payback": "{figure} strikes back{dying}, from {space}.",
    "out_of_reach": "{figure} cannot get within reach to strike back.",
    "overkill": "That is an overkill, so {figure} does not strike back.",
    "step_lost": "The step that it meant to take is no longer possible.",
    "activation_lost": "That ends the turn.",
    "attack": "{figure} attacks {target} with {dice}.",
    "crit": "A crit counts, and is rolled again.",
    "reroll": "It uses a reroll.",
    "hits": "The attack has {hits}.",
    "defends": "{figure} defends with {dice}.",
    "saves": "It saves {saved} of {hits}.",
    "must_split": "{figure} must share {hits} with its mount.",
    "drains": "{figure} {healing}.",
    "wounded": "{figure} loses {lost} life, and {fate}.",
    "mount_wounded": "Player {seat}'s mount loses {lost} life, and {fate}.",
    "removed": "{figure} leaves the board{for_now}.{mount}",
    "bounty": "Player {seat} gains {coins} for the kill, and has {purse}.",
    "rival_falls": "Player {seat} gains {coins} as a rival's hero falls, and has {purse}.",
    "hunt": "Its hunt stands at {count} of {due}{quest}.",
    "rival_quest": "Its kills of player {rival}'s heroes stand at {count} of {due}{quest}.",
    "takes_relic": "{figure} takes a relic, to carry home.",
    "drops_relic": "Its relic drops on {space}.",
    "delivers": "{figure} brings the relic home{quest}.",
    "readies": "The guild's cards are ready again.",
    "mount_returns": "Player {seat}'s mount is alive again, with {life} life.",
    "returns": "{figure} is back, with {left} life.",
    "no_room": "There is no room for {figure} to come back.",
    "respawn": "So many monsters are dead that they now come back.",
    "turn": "{round}It is player {seat}'s turn.",
}


def explain(position: State, kind: str, facts: dict[str, Any]) -> str:
    if kind == "ending":
        return _why_it_ended(position)
    words = facts | {name: counted(facts[name], *_NOUNS[name]) for name in facts.keys() & _NOUNS}
    words |= {name: figure_name(position, facts[name]) for name in facts.keys() & {"figure", "target"}}
    words |= {"space": space_name(position, facts["space"])} if "space" in facts else {}
    return sentence(_SENTENCES[kind].format(**words | _details(position, kind, facts)))


def _details(position: State, kind: str, facts: dict[str, Any]) -> dict[str, Any]:
    state, rules, seat, figure = position.record, rules_of(position), facts.get("seat", 0), facts.get("figure", 0)
    if kind in ("drains", "wounded", "mount_wounded", "returns"):
        life = mount_life_left(state, rules, seat) if kind == "mount_wounded" else life_left(state, rules, figure)
        left = life + facts.get("life", 0)
        healing = f"drains {left - life} life, and has {left}" if left > life else "drains no life"
        fate = f"has {left} left" if left else f"is killed by {figure_name(position, state.attacker)}"
        return {"left": left, "lost": life - left, "fate": fate, "healing": healing}
    if kind in ("hunt", "rival_quest", "delivers"):
        count, due = facts.get("count", 1), rules.hunt if kind == "hunt" else 1
        if kind == "rival_quest":
            count, due = state.kills[seat, facts["rival"]] + 1, rules.rival_kills
        done = f", which finishes a quest ({quests_done(state, rules, seat) + 1} done, {rules.quests_to_win} to win)"
        if kind == "rival_quest" and (rules.hunt or rules.relics) and not board_quests_done(state, rules, seat):
            done = f"{done.removesuffix(')')}, of which one must be the hunt or the relic)"
        return {"count": count, "due": due, "quest": done if count == due else ""}
    opens = state.turn == state.first and state.phase == Phase.TURN
    return {
        "purse": state.coins[seat],
        "provocation": "a step from" if facts.get("stepping") else "an attack from",
        "dying": "" if life_left(state, rules, figure) else " as it dies",
        "for_now": "" if is_monster(rules, figure) else " until its guild rests",
        "mount": " Its mount waits for another rider." if state.mounted[figure] else "",
        "round": f"Round {state.rounds + 1} of {rules.max_rounds} begins. " if opens else "",
    }


def _why_it_ended(position: State) -> str:
    state, rules, seats = position.record, rules_of(position), range(position.game.num_players)
    quests = [quests_done(state, rules, seat) for seat in seats]
    if has_enough_quests(state, rules, state.turn):
        return f"Player {state.turn} has finished {counted(quests[state.turn], 'quest')}, which wins the game."
    leaders, best = [seat for seat in seats if quests[seat] == max(quests)], counted(max(quests), "quest")
    opening = f"Round {rules.max_rounds} was the last, so the most quests win."
    if len(leaders) == 1:
        return f"{opening} Player {leaders[0]} alone has finished {best}."
    purses = listed(f"player {seat} has {state.coins[seat]}" for seat in leaders)
    shared = " The richest share the win." if sum(is_winner(state, rules, seat) for seat in seats) > 1 else ""
    return f"{opening} Players {listed(map(str, leaders))} tie with {best} each, so coins decide: {purses}.{shared}"
