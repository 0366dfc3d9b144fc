"""What each legal action would do, for its button.

Kernels are given Python's integers, since finding the code for NumPy's takes milliseconds.
"""

from stormenv.games.riders.actions import target_named
from stormenv.games.riders.rules import monsters
from stormenv.games.riders.rules.figures import Card, Upgrade
from stormenv.games.riders.rules.weapons import attack_dice, is_ranged
from stormenv.games.riders.state import Phase, is_monster, life_left, mount_life_left
from stormenv.games.riders.ui.text import (
    counted,
    defense,
    figure_name,
    listed,
    options_of,
    rules_of,
    sentence,
    space_name,
    thing_named,
)
from stormenv.kit import NOBODY, State

ABILITIES = {
    "fury": "one more die in attack and defense while wounded",
    "stealth": "on foot, walks past monsters unharmed",
}

_WORTH_A_WARNING = ("wounded", "mount_wounded", "takes_relic", "delivers", "readies", "mount_returns", "ending")


def effect(position: State, action: str) -> str:
    kind = action.partition(":")[0]
    if kind in ("steed", "upgrade", "rider"):
        return sentence(offer(position, action)) + "."
    if kind in ("activate", "revive"):
        return _hero(position, thing_named(position, action))
    after = position.clone()
    after.apply(action)
    if kind == "attack":
        return _attack(position, after, action)
    if kind == "target":
        return _aim(after)
    if kind == "step" and after.record.heading != NOBODY:
        goal = rules_of(position).beyond[position.record.position[position.record.active], after.record.heading]
        return f"To {space_name(position, goal)}. First {_guards(after, after.record.attacker)}."
    notes = [event.text for event in position.events(action) if event.kind in _WORTH_A_WARNING]
    if kind in ("step", "portal"):
        notes.insert(0, f"To {space_name(after, after.record.position[position.record.active])}.")
    if kind == "dismount":
        notes.insert(0, "The mount leaves the board, until one of your heroes mounts it.")
    if kind == "end":
        notes += _unused(position)
    if kind == "rest":
        notes += _returning(position)
    if after.record.phase == Phase.SHOVE and kind != "shove":
        notes.append("Whoever is there is shoved aside.")
    if kind == "mount" and rules_of(position).stealth[position.record.active]:
        notes.append("A rider has no stealth.")
    return " ".join(notes)


def warning(position: State) -> str:
    """For a hero whom guards would attack if it stepped."""
    state, rules, hero = position.record, rules_of(position), int(position.record.active)
    if state.phase != Phase.ACT or not state.points or not monsters.steps_draw_guards(state, rules, hero):
        return ""
    guard = monsters.next_guard(state, rules, int(state.position[hero]), int(rules.first_monster))
    return "" if guard == NOBODY else f"If you step away, {_guards(position, guard)}."


def offer(position: State, action: str) -> str:
    """What a choice in set-up gives."""
    options, kind, name = options_of(position), action.partition(":")[0], thing_named(position, action)
    if kind == "steed":
        return f"life {options.mounts[name].life}, {options.mounts[name].attack or 'no attack'}"
    if kind == "upgrade":
        return gifts(options.upgrades[name]) or "nothing"
    hero = options.heroes[name]
    ability = "no stealth while it rides" if hero.ability == "stealth" else ABILITIES.get(hero.ability or "")
    own = rules_of(position).defense[list(options.heroes).index(name)]  # with its cards, and alike in every guild
    gear, upgrade = list(options.upgrades.items())[position.record.upgrade[position.to_move]]
    dice = f"{own} ({own + upgrade.defense} with the {gear})" if upgrade.defense else own
    return ", ".join(filter(None, [f"life {hero.life}", f"defense {dice}", ability]))


def gifts(item: Card | Upgrade) -> str:
    """What a card or an upgrade gives besides an attack."""
    found = [f"+{item.defense} defense"] * bool(item.defense) + [f"+{item.rerolls} reroll"] * bool(item.rerolls)
    return ", ".join(found + ["each success heals you"] * getattr(item, "drains", False))


def _unused(position: State) -> list[str]:
    points, names = position.record.points, position.game.action_names
    unused = [counted(points, "movement point")] * bool(points)
    unused += ["an attack"] * any(names[action].startswith("attack:") for action in position.legal_actions())
    return [f"It gives up {listed(unused)}."] if unused else []


def _returning(position: State) -> list[str]:
    state, first = position.record, int(position.record.turn * rules_of(position).heroes)
    heroes = enumerate(options_of(position).heroes, first)
    dead = [f"the {name}" for figure, name in heroes if state.position[figure] == NOBODY]
    return [f"It brings back {listed(dead)}."] if dead else []


def _hero(position: State, name: str) -> str:
    state, rules, options = position.record, rules_of(position), options_of(position)
    figure = int(state.turn * rules.heroes) + list(options.heroes).index(name)
    if state.position[figure] == NOBODY:
        return "It comes back too."
    cards = enumerate(options.heroes[name].cards, int(rules.first_card[figure]))
    ready = [card for weapon, card in cards if options.cards[card].attack and not state.exhausted[state.turn, weapon]]
    riding = f", on a mount with {mount_life_left(state, rules, position.to_move)}" if state.mounted[figure] else ""
    where = f"On {space_name(position, state.position[figure])} with {life_left(state, rules, figure)} life{riding}."
    return f"{where} {sentence(listed(ready)) if ready else 'No card'} ready."


def _attack(position: State, after: State, action: str) -> str:
    state, rules, seat, weapon = after.record, rules_of(after), after.to_move, int(after.record.weapon)
    reach = "ranged" if is_ranged(state, rules, seat, weapon) else "melee"
    dice = counted(attack_dice(state, rules, int(state.active), weapon), f"{reach} die", f"{reach} dice")
    targets = after.legal_actions()
    first = after.game.actions.span_of(targets[0]).start
    names = listed((figure_name(after, target_named(rules, seat, target - first)) for target in targets), "or")
    drains = " Each success heals you." if weapon != rules.mount_weapon and rules.card_drains[weapon] else ""
    notes = [f"{dice} at {names}.{drains}"]
    if len(targets) == 1:
        after.apply(targets[0])
        notes.append(_aim(after))
    lost = [event.facts["points"] for event in position.events(action) if event.kind == "movement_lost"]
    return " ".join(notes + [f"You lose your last {counted(points, 'movement point')}." for points in lost])


def _aim(after: State) -> str:
    """Given the position once the target is chosen."""
    state, rules, target = after.record, rules_of(after), int(after.record.target)
    owner = int(rules.side[target])
    riding = f", and rides a mount with {mount_life_left(state, rules, owner)} life" if state.mounted[target] else ""
    notes = [f"It has {life_left(state, rules, target)} life and defense {defense(after, target)}{riding}."]
    if is_monster(rules, target):
        notes.append(f"It strikes back if it can, unless you deal {rules.overkill[target]} wounds or more.")
    if state.guard != NOBODY:
        notes.append(f"Afterwards {_guards(after, state.guard)}.")
    return " ".join(notes)


def _guards(position: State, guard: int) -> str:
    """The monsters, from this one on, that are to attack the active hero."""
    state, rules, guards = position.record, rules_of(position), []
    while guard != NOBODY:
        guards.append(f"{figure_name(position, guard)} ({counted(rules.monster_dice[guard], 'die', 'dice')})")
        guard = monsters.next_guard(state, rules, int(state.position[state.active]), int(guard) + 1)
    return f"{listed(guards)} attack{'s' * (len(guards) == 1)} you"
