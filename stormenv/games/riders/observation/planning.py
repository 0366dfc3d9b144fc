"""What the turn planner needs to know of riders."""

from stormenv.games.riders.actions import Act
from stormenv.games.riders.observation import race, value
from stormenv.games.riders.rules.weapons import attack_dice, rerolls_of
from stormenv.games.riders.state import Phase, RidersRules, RidersState, is_monster, on_map
from stormenv.kit import NOBODY, Planning, kernel


@kernel
def is_valued(state: RidersState, rules: RidersRules) -> bool:
    """All the dice that one action sets off are one throw, so only its first die has a value."""
    if state.attacker == NOBODY:
        return True
    if state.phase != Phase.ATTACK_ROLL or state.successes > 0:
        return False
    rules = on_map(state, rules)
    if is_monster(rules, state.attacker):
        return state.heading != NOBODY and state.dice == rules.monster_dice[state.attacker]
    hero = state.attacker
    return state.dice + state.rerolls == attack_dice(state, rules, hero, state.weapon) + rerolls_of(state, rules, hero)


@kernel
def worth_trying(state: RidersState, rules: RidersRules, root: RidersState, action: int, index: int) -> bool:
    """A hero that has mounted in this plan stays mounted."""
    return action != Act.DISMOUNT or root.mounted[state.active] != 0


PLANNING = Planning(encodings=(race.ENCODING, value.ENCODING), is_valued=is_valued, worth_trying=worth_trying)
