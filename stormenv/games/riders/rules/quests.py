"""Quests, relics, coins and who wins."""

from stormenv.games.riders.state import RidersRules, RidersState, heroes_of, is_monster
from stormenv.kit import NOBODY, kernel, report, share_of_win

HERO_BOUNTY = 1


@kernel
def credit_kill(state: RidersState, rules: RidersRules, killer: int, victim: int) -> None:
    seat, victims = rules.side[killer], rules.side[victim]
    if is_monster(rules, killer):
        for other in range(rules.num_players):
            state.coins[other] += HERO_BOUNTY * (other != victims)
            report(state, "rival_falls", when=other != victims, seat=other, coins=HERO_BOUNTY)
    elif is_monster(rules, victim):
        state.coins[seat] += rules.bounty[victim]
        report(state, "bounty", seat=seat, coins=rules.bounty[victim])
        report(state, "hunt", when=is_wanted(state, rules, seat, victim), seat=seat, count=state.hunted[seat] + 1)
        state.hunted[seat] = min(state.hunted[seat] + 1, rules.hunt)
    else:
        state.coins[seat] += HERO_BOUNTY
        report(state, "bounty", seat=seat, coins=HERO_BOUNTY)
        report(state, "rival_quest", when=is_wanted(state, rules, seat, victim), seat=seat, rival=victims)
        state.kills[seat, victims] = min(state.kills[seat, victims] + 1, rules.rival_kills)


@kernel
def is_wanted(state: RidersState, rules: RidersRules, seat: int, figure: int) -> bool:
    """Whether killing the figure would advance one of the guild's quests."""
    if is_monster(rules, figure):
        return state.hunted[seat] < rules.hunt
    return rules.side[figure] != seat and state.kills[seat, rules.side[figure]] < rules.rival_kills


@kernel
def needs_relic(state: RidersState, rules: RidersRules, seat: int) -> bool:
    """Whether the guild has neither finished the relic quest nor a relic in hand."""
    for hero in heroes_of(rules, seat):
        if state.carrying[hero]:
            return False
    return rules.relics > 0 and not state.delivered[seat]


@kernel
def visit(state: RidersState, rules: RidersRules, hero: int) -> None:
    """Take a relic and deliver one, as far as the hero's space allows."""
    seat, space = rules.side[hero], state.position[hero]
    for relic in range(rules.relics):
        if state.relics[relic] == space and needs_relic(state, rules, seat) and not _meets_enemy(state, rules, hero):
            state.carrying[hero] = 1
            _move_relic(state, rules, relic, NOBODY)
            report(state, "takes_relic", figure=hero)
    if state.carrying[hero] and rules.home_of[space] == seat:
        state.carrying[hero] = 0
        report(state, "delivers", figure=hero, seat=seat)
        state.delivered[seat] = 1


@kernel
def drop_relic(state: RidersState, rules: RidersRules, hero: int) -> None:
    if state.carrying[hero]:
        state.carrying[hero] = 0
        _move_relic(state, rules, rules.relics - 1, state.position[hero])
        report(state, "drops_relic", space=state.position[hero])


@kernel
def _meets_enemy(state: RidersState, rules: RidersRules, hero: int) -> bool:
    for other in range(rules.figures):
        if state.position[other] == state.position[hero] and rules.side[other] != rules.side[hero]:
            return True
    return False


@kernel
def _move_relic(state: RidersState, rules: RidersRules, relic: int, space: int) -> None:
    """The list stays sorted, so that one position has one form. NOBODY sorts last."""
    while relic > 0 and state.relics[relic - 1] > space:
        state.relics[relic] = state.relics[relic - 1]
        relic -= 1
    while relic < rules.relics - 1 and state.relics[relic + 1] < space:
        state.relics[relic] = state.relics[relic + 1]
        relic += 1
    state.relics[relic] = space


@kernel
def board_quests_done(state: RidersState, rules: RidersRules, seat: int) -> int:
    """How many of the hunt and the relic quest the guild has finished."""
    return state.delivered[seat] + (0 < rules.hunt <= state.hunted[seat])


@kernel
def quests_done(state: RidersState, rules: RidersRules, seat: int) -> int:
    done = board_quests_done(state, rules, seat)
    for rival in range(rules.num_players):
        done += state.kills[seat, rival] >= rules.rival_kills
    return done


@kernel
def has_enough_quests(state: RidersState, rules: RidersRules, seat: int) -> bool:
    if quests_done(state, rules, seat) < rules.quests_to_win:
        return False
    return board_quests_done(state, rules, seat) > 0 or rules.hunt + rules.relics == 0


@kernel
def is_winner(state: RidersState, rules: RidersRules, seat: int) -> bool:
    """Of a game that has ended with the turn of `state.turn`."""
    if has_enough_quests(state, rules, state.turn):
        return seat == state.turn
    own = quests_done(state, rules, seat)
    for other in range(rules.num_players):
        theirs = quests_done(state, rules, other)
        if theirs > own or (theirs == own and state.coins[other] > state.coins[seat]):
            return False
    return True


@kernel
def final_return(state: RidersState, rules: RidersRules, seat: int) -> float:
    winners, has_won = 0, False
    for other in range(rules.num_players):
        if is_winner(state, rules, other):
            winners += 1
            has_won |= other == seat
    return share_of_win(rules.num_players, winners, has_won)
