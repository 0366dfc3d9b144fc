"""How many turns of work a guild's quests still need."""

from stormenv.games.riders.observation.goals import to_home
from stormenv.games.riders.observation.odds import defense_roll, mean_wounds, roll_of, stamina
from stormenv.games.riders.rules.board import distance, to_sight
from stormenv.games.riders.rules.limits import MOST_GUILDS, MOST_HEROES, MOVEMENT
from stormenv.games.riders.state import RidersRules, RidersState, heroes_of, life_left, on_board
from stormenv.kit import NOBODY, Array, Record, kernel, local_floats

_MOST_QUESTS = MOST_GUILDS + 1
_TYPICAL_DICE = 3
_OUT_OF_REACH = 99.0


@kernel
def work_left(weights: Record, state: RidersState, rules: RidersRules, setting: int, seat: int) -> float:
    """The cheapest quests that would win count in full, and the others a little."""
    quests, count = local_floats(_MOST_QUESTS), 0
    if rules.hunt:
        quests[count] = _hunt_work(weights, state, rules, setting, seat)
        count += 1
    if rules.relics:
        quests[count] = _relic_work(weights, state, rules, setting, seat)
        count += 1
    _sort(quests, 0, count)
    required = min(count, 1)
    for rival in range(rules.num_players):
        if rival != seat:
            quests[count] = _rival_work(weights, state, rules, setting, seat, rival)
            count += 1
    _sort(quests, required, count)
    work = weights.longest_quest * max(quests[0], quests[rules.quests_to_win - 1])
    for quest in range(count):
        work += quests[quest] * (1.0 if quest < rules.quests_to_win else weights.spare_quest)
    return work


@kernel
def _sort(values: Array, start: int, stop: int) -> None:
    for end in range(start + 1, stop):
        for place in range(end, start, -1):
            values[place - 1], values[place] = (
                min(values[place - 1], values[place]),
                max(values[place - 1], values[place]),
            )


@kernel
def approach(rules: RidersRules, setting: int, space: int, prey: int) -> float:
    """Steps to go before attacking a space: the mean for a ranged and a melee attack."""
    melee = max(distance(rules, setting, space, prey) - 1, 0)
    return min(0.5 * (melee + to_sight(rules, setting, space, prey)), rules.span)


@kernel
def steps_to_strike(rules: RidersRules, setting: int, ranged: bool, space: int, prey: int) -> int:
    return to_sight(rules, setting, space, prey) if ranged else distance(rules, setting, space, prey) - 1


@kernel
def _gap(state: RidersState, rules: RidersRules, setting: int, seat: int, prey: int) -> float:
    gap = float(rules.span)
    for hero in heroes_of(rules, seat):
        if on_board(state, hero):
            gap = min(gap, approach(rules, setting, state.position[hero], state.position[prey]))
    return gap


@kernel
def _rival_work(weights: Record, state: RidersState, rules: RidersRules, setting: int, seat: int, rival: int) -> float:
    kills = rules.rival_kills - state.kills[seat, rival]
    if kills == 0:
        return 0.0
    victims = local_floats(MOST_HEROES)
    for hero in heroes_of(rules, rival):
        blow = mean_wounds(roll_of(False, _TYPICAL_DICE, 0), defense_roll(state, rules, hero))
        finding = weights.chase * _gap(state, rules, setting, seat, hero) if on_board(state, hero) else weights.absent
        victims[rules.rank[hero]] = weights.toughness * stamina(state, rules, hero) / blow + finding
    _sort(victims, 0, rules.heroes)
    work = weights.kill * kills
    for victim in range(min(kills, rules.heroes)):
        work += victims[victim]
    return work + max(kills - rules.heroes, 0) * victims[rules.heroes - 1]


@kernel
def _hunt_work(weights: Record, state: RidersState, rules: RidersRules, setting: int, seat: int) -> float:
    kills = rules.hunt - state.hunted[seat]
    if kills == 0:
        return 0.0
    easiest = weights.hunt
    for monster in range(rules.first_monster, rules.figures):
        if on_board(state, monster):
            bulk = life_left(state, rules, monster) + rules.defense[monster]
            easiest = min(
                easiest, weights.monster_life * bulk + weights.track * _gap(state, rules, setting, seat, monster)
            )
    return weights.hunt * kills + easiest


@kernel
def _trip(points: int, per_step: float, per_turn: float) -> float:
    return per_step * points + per_turn * ((points + MOVEMENT - 1) // MOVEMENT)


@kernel
def _relic_work(weights: Record, state: RidersState, rules: RidersRules, setting: int, seat: int) -> float:
    if state.delivered[seat]:
        return 0.0
    for hero in heroes_of(rules, seat):
        if state.carrying[hero]:
            points = max(to_home(rules, setting, seat, state.position[hero]), 1)
            return weights.relic + _trip(points, weights.carry_step, weights.carry_turn)
    work = _OUT_OF_REACH
    for relic in range(rules.relics):
        space = state.relics[relic]
        if space == NOBODY or (relic and space == state.relics[relic - 1]):
            continue
        guarded = False
        for figure in range(rules.figures):
            guarded |= (state.position[figure] == space) & (rules.side[figure] != seat)
        carrying = _trip(to_home(rules, setting, seat, space), weights.carry_step, weights.carry_turn)
        for hero in heroes_of(rules, seat):
            start = state.position[hero] if on_board(state, hero) else rules.home[seat, 0]
            fetching = _trip(max(distance(rules, setting, start, space), 1), weights.fetch_step, weights.fetch_turn)
            work = min(work, fetching + carrying + weights.guarded_relic * (guarded and not state.mounted[hero]))
    return weights.relic + weights.pick_up + min(work, _trip(3 * rules.span, weights.carry_step, weights.carry_turn))
