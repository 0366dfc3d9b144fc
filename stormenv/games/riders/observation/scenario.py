"""The features by which version 1 shows its scenario. No move changes them, so they are worked out once for a map."""

import numpy as np

from stormenv.games.riders.observation.features import Feature
from stormenv.games.riders.options import Frame
from stormenv.games.riders.rules.limits import MOST_GUILDS, SEED_DIGITS, TERRAIN_FEATURES, TRAIT_FEATURES, Direction
from stormenv.games.riders.state import RidersRules, RidersState
from stormenv.kit import NOBODY, Array, View, has_feature, kernel, show

_ONE = 240
"""The byte that shows as 1."""
_UNIT = np.float32(1 / _ONE)


def write_scenario(frame: Frame, rules: RidersRules) -> None:
    """Fill in `terrain` and `traits` from the rest of the rules, in the order of their blocks."""
    count, terrain = int(rules.spaces), np.zeros((TERRAIN_FEATURES // rules.cells, rules.cells))
    edges, home, twin = [Direction.E, Direction.S], rules.home_of[:count], rules.twin[:count]
    terrain[:, rules.cell[:count]] = [
        *((rules.beyond[:count, edges] == NOBODY) + 0.5 * (rules.door[:count, edges] != NOBODY)).T,
        (home != NOBODY) * (home + 1) / MOST_GUILDS,
        (twin != NOBODY) * (twin + 1) / count,
        np.bincount(rules.spawn_space[: rules.spawns], minlength=count),
    ]
    rules.terrain = np.rint(terrain.ravel() * _ONE)

    def table(rows: slice, room: int, amounts: str, flags: str = "") -> Array:
        values = np.zeros((room, len(amounts.split() + flags.split())))
        for column, name in enumerate(amounts.split() + flags.split()):
            values[: len(rules[name][rows]), column] = rules[name][rows]
        values[:, : len(amounts.split())] /= values[:, : len(amounts.split())] + 4
        return values.ravel()

    goals = np.array([rules.rival_kills, rules.hunt, rules.quests_to_win])
    traits = [
        np.append(goals / (goals + 4), rules.relics > 0),
        table(slice(rules.heroes), len(frame.heroes), "life defense rerolls", "fury stealth"),
        table(slice(rules.mount_weapon), len(frame.cards), "card_dice", "card_ranged card_drains"),
        table(slice(rules.mounts), len(frame.mounts), "mount_dice mount_life", "mount_ranged"),
        table(slice(rules.upgrades), len(frame.upgrades), "upgrade_defense upgrade_rerolls"),
        table(
            slice(rules.first_monster, rules.figures),
            frame.monsters,
            "monster_dice overkill move bounty",
            "monster_ranged",
        ),
    ]
    rules.traits = np.rint(np.concatenate(traits) * _ONE)


@kernel
def show_scenario(state: RidersState, rules: RidersRules, view: View) -> None:
    show(view, Feature.DIGITS, state.digits / SEED_DIGITS)
    for index in range(TRAIT_FEATURES):  # the blocks from GOAL on lie end to end
        show(view, Feature.GOAL, rules.traits[index] * _UNIT, 0, index)
    if has_feature(view, Feature.TERRAIN):
        for index in range(TERRAIN_FEATURES):
            show(view, Feature.TERRAIN, rules.terrain[index] * _UNIT, 0, index)
