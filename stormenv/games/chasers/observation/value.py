"""The `value` encoding: how the team stands. It is the same for every seat."""

from stormenv.games.chasers import actions
from stormenv.games.chasers.observation.forecast import forecast
from stormenv.games.chasers.options import ChasersOptions, ChasersRules
from stormenv.games.chasers.rules.attempts import can_attempt, highest_pass, needed_roll
from stormenv.games.chasers.rules.pieces import CLOSEST, DIE_SIDES, FURTHEST, GEARS, MOST_PLAYERS, SKILLS, Effect, Skill
from stormenv.games.chasers.state import ChasersState, Phase, Status, cards_left
from stormenv.kit import NOBODY, Axis, Blocks, ValueEncoding, View, add_to_feature, kernel, show

PIP = 1 / DIE_SIDES
COUNTS = 3
ROUNDS = 13
POINTS = 20


class Value(Blocks):
    STAT = "stat:{rank}:{skill}", "The stat / 6. Players are ranked by data, then by driving."
    LIVES = "lives:{rank}:{count}", "The player survives more knockouts than this."
    STATUS = "status:{rank}:{status}", "What the player has done this round."
    ACTOR = "actor:{rank}", "The player decides now."
    BEST = "best:{skill}:{value}", "Some player's stat is at least this."
    CHANCE = "chance:{skill}", "The best chance that a player who may still act has in it, if it can be attempted."
    NEXT_CHANCE = "next_chance:{skill}", "The best chance that anyone has in it at this Proximity, without debuffs."
    AT_RISK = "at_risk:{count}", "The share of players who survive exactly this many knockouts."

    PROXIMITY = "proximity:{proximity}", "The team's Proximity."
    POINTS = "points", "Points and bonus / 20."
    CHECKS = "time_checks:{count}", "The storm lasts for more time checks than this."
    DAMAGED = "damaged:{gear}", "The gear is damaged."
    DEBUFF = "debuff:{skill}", "The skill's debuffs / 3."
    DATA_NOW = "data_now", "The points that the best data check is worth now / 2."

    DECK = "deck:{card}", "Copies in the deck / copies at the start."
    ODDS = "odds:{card}", "Twice the chance that a card drawn at random is this."
    ROUNDS = "rounds:{round}", "The deck lasts for more rounds than this."
    EXPECTED_ROUNDS = "expected_rounds", "The rounds until the storm is lost, on average / 8."
    TOP = "top:{card}", "The top card, if it is known."
    DEATH = "death:{proximity}", "The chance that this round's cards kill a player at that Proximity."
    STAKE = "stake", "The points and bonus that this round's cards take, on average / 5."
    STORM_LOST = "storm_lost", "The chance that this round's cards lose the storm."

    PHASE = "phase:{phase}", "What the game waits for."
    UNASSIGNED = "unassigned:{rank}", "The share of its values that the player has yet to assign."
    PENDING = "pending:{card}", "The drawn card that is yet to take effect."


def axes(options: ChasersOptions) -> dict[str, Axis]:
    return actions.axes(options) | {
        "rank": Axis.of(range(MOST_PLAYERS)),
        "skill": Axis.of(Skill.labels()),
        "count": Axis.of(range(COUNTS)),
        "status": Axis.of(Status.labels()),
        "proximity": Axis.of(range(FURTHEST, CLOSEST + 1)),
        "round": Axis.of(range(ROUNDS)),
        "phase": Axis.of(Phase.labels()),
    }


@kernel
def observe(state: ChasersState, rules: ChasersRules, seat: int, view: View) -> None:
    for player in range(rules.num_players):
        show_player(state, rules, player, view)
    for skill in range(SKILLS):
        show_skill(state, rules, skill, view)
    show(view, Value.PHASE, 1.0, state.phase)
    show(view, Value.PROXIMITY, 1.0, state.proximity - FURTHEST)
    show(view, Value.POINTS, (state.points + rules.bonus) / POINTS)
    for count in range(COUNTS):
        show(view, Value.CHECKS, rules.time_checks_to_end - state.time_checks > count + 1, count)
    for gear in range(GEARS):
        show(view, Value.DAMAGED, state.damaged[gear], gear)
    show_deck(state, rules, view)


@kernel
def unassigned(state: ChasersState, seat: int) -> int:
    """How many of the seat's values are still in rising order, and not with their skills."""
    if state.phase == Phase.SHEET_ROLL or (state.phase == Phase.ASSIGN and seat > state.actor):
        return SKILLS
    return SKILLS - state.assigned if state.phase == Phase.ASSIGN and seat == state.actor else 0


@kernel
def standing(state: ChasersState, seat: int) -> int:
    stats = state.sheets[seat, Skill.DATA] * (DIE_SIDES + 1) + state.sheets[seat, Skill.DRIVING]
    return (0 if unassigned(state, seat) else stats) * MOST_PLAYERS - seat


@kernel
def show_player(state: ChasersState, rules: ChasersRules, seat: int, view: View) -> None:
    rank, spare = 0, rules.knockouts_to_die - state.knockouts[seat] - 1
    for other in range(rules.num_players):
        rank += standing(state, other) > standing(state, seat)
    for skill in range(SKILLS):
        show(view, Value.STAT, state.sheets[seat, skill] * PIP, rank, skill)
    for count in range(COUNTS):
        show(view, Value.LIVES, spare > count, rank, count)
        add_to_feature(view, Value.AT_RISK, (spare == count) / rules.num_players, count)
    show(view, Value.STATUS, 1.0, rank, state.status[seat])
    show(view, Value.ACTOR, seat == state.to_move, rank)
    show(view, Value.UNASSIGNED, unassigned(state, seat) / SKILLS, rank)


@kernel
def show_skill(state: ChasersState, rules: ChasersRules, skill: int, view: View) -> None:
    best = now = 0
    for seat in range(rules.num_players):
        if skill < SKILLS - unassigned(state, seat):
            best = max(best, state.sheets[seat, skill])
        if Phase.ACT <= state.phase <= Phase.SHUFFLE and state.status[seat] <= Status.PASSED:
            now = max(now, needed_roll(state, seat, skill) * can_attempt(state, skill))
    for value in range(best):
        show(view, Value.BEST, 1.0, skill, value)
    show(view, Value.CHANCE, now * PIP, skill)
    show(view, Value.NEXT_CHANCE, highest_pass(best, 0, state.proximity) * PIP, skill)
    show(view, Value.DEBUFF, state.debuffs[skill] / 3, skill)
    if skill == Skill.DATA:
        show(view, Value.DATA_NOW, now * PIP * state.proximity / 2)


@kernel
def show_deck(state: ChasersState, rules: ChasersRules, view: View) -> None:
    cards, checks = cards_left(state, rules), 0
    for card in range(rules.kinds):
        show(view, Value.DECK, state.deck[card] / max(rules.copies[card], 1), card)
        show(view, Value.ODDS, 2 * state.deck[card] / max(cards, 1), card)
        checks += state.deck[card] * (rules.effect[card] == Effect.TIME_CHECK)
    for rounds in range(ROUNDS):
        show(view, Value.ROUNDS, cards > 2 * rounds, rounds)
    to_end = (rules.time_checks_to_end - state.time_checks) * (cards + 1) / (checks + 1)
    show(view, Value.EXPECTED_ROUNDS, min(to_end, cards) / 16)
    if state.top != NOBODY:
        show(view, Value.TOP, 1.0, state.top)
    if state.pending != NOBODY:
        show(view, Value.PENDING, 1.0, state.pending)
    for proximity in range(FURTHEST, CLOSEST + 1 if state.phase <= Phase.FIRST_CARD else FURTHEST):
        death, lost = forecast(state, rules, proximity)
        show(view, Value.DEATH, death, proximity - FURTHEST)
        if proximity == state.proximity:
            show(view, Value.STAKE, death * (state.points + rules.bonus) / 5)
            show(view, Value.STORM_LOST, lost)


ENCODING = ValueEncoding(name="value-v0", features=Value, axes=axes, observe=observe)
