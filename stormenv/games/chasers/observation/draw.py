"""The `draw` encoding: `value`, and how the team will stand once this round's cards are drawn.

`value` shows the top card and Proximity apart, so a network must learn each pair of them, and what it takes off the deck.
"""

from stormenv.games.chasers.observation import value
from stormenv.games.chasers.observation.value import COPIES, COUNTS, POINTS, Value
from stormenv.games.chasers.options import ChasersRules
from stormenv.games.chasers.rules.pieces import CLOSEST, FURTHEST, GEARS, Effect
from stormenv.games.chasers.state import ChasersState, Phase, cards_left
from stormenv.kit import NOBODY, Array, ValueEncoding, View, add_to_feature, kernel, local_floats, read_feature, show

EFFECTS = len(Effect)


@kernel
def observe(state: ChasersState, rules: ChasersRules, seat: int, view: View) -> None:
    value.observe(state, rules, seat, view)
    if state.phase > Phase.FIRST_CARD:
        return
    cards, known = cards_left(state, rules), int(state.top != NOBODY)
    share = min((2 - known) / max(cards - known, 1), 1.0)
    hits, later, works = local_floats(EFFECTS), local_floats(EFFECTS), local_floats(GEARS)
    fallen, stays = max(state.proximity - 1, FURTHEST), 1.0
    for gear in range(GEARS):
        works[gear] = 1 - state.damaged[gear]
    for card in range(rules.kinds):
        unseen = state.deck[card] - (card == state.top)
        for count in range(min(unseen, COPIES)):
            show(view, Value.UNSEEN, 0.5, card, count)
        effect, drawn = rules.effect_at[state.proximity, card], (card == state.top) + unseen * share
        later[rules.effect[card]] += state.deck[card] - drawn
        hits[effect] += drawn
        show(view, Value.HITS, drawn * (effect != Effect.NONE), card)
        twice = drawn * (state.deck[card] - 1) / max(2 * cards - 2, 1)
        if known:
            twice = (card == state.top) * unseen * share
        if effect == Effect.DAMAGE:
            works[rules.gear[card]] *= 1 - (drawn - twice)
        elif effect == Effect.SHIFT:
            for times, chance in enumerate((stays * (drawn - 2 * twice), stays * twice)):
                shifted = min(max(fallen + (times + 1) * rules.shift[card], FURTHEST), CLOSEST)
                add_to_feature(view, Value.NEXT_PROXIMITY, chance, shifted - FURTHEST)
                stays -= chance
    add_to_feature(view, Value.NEXT_PROXIMITY, stays, fallen - FURTHEST)

    checks = rules.time_checks_to_end - state.time_checks - hits[Effect.TIME_CHECK]
    rounds = max(min(checks * (cards - 1) / (later[Effect.TIME_CHECK] + 1), cards - 2.0), 0.0) / 16
    show(view, Value.LATER_ROUNDS, rounds)
    for gear in range(GEARS):
        show(view, Value.BROKEN, 1 - works[gear], gear, 0)
        show(view, Value.BROKEN, (1 - works[gear]) * rounds, gear, 1)
    show_risks(state, rules, hits, later, rounds, view)


@kernel
def show_risks(state: ChasersState, rules: ChasersRules, hits: Array, later: Array, rounds: float, view: View) -> None:
    struck = min(hits[Effect.KNOCK_OUT_ALL] + hits[Effect.KNOCK_OUT_ONE] / rules.num_players, 1.0)
    to_come = rounds * 16 / max(cards_left(state, rules) - 2, 1)
    danger = to_come * (later[Effect.KNOCK_OUT_ALL] + later[Effect.KNOCK_OUT_ONE] / rules.num_players)
    stake = (state.points + rules.bonus) / POINTS
    for count in range(COUNTS):
        at_risk = read_feature(view, Value.AT_RISK, count) * (1 - struck)
        if count + 1 < COUNTS:
            at_risk += read_feature(view, Value.AT_RISK, count + 1) * struck
        for index, amount in enumerate((1.0, stake, danger / 2, stake * danger / 2)):
            show(view, Value.NEXT_RISK, at_risk * amount, count, index)


ENCODING = ValueEncoding(name=value.DRAW, features=Value, axes=value.axes, observe=observe)
