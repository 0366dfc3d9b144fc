"""The `value` encoding: how the team stands. It is the same for every seat."""

from stormenv.games.chasers import actions
from stormenv.games.chasers.observation.forecast import forecast
from stormenv.games.chasers.options import ChasersOptions, ChasersRules
from stormenv.games.chasers.rules.attempts import can_attempt, highest_pass, needed_roll
from stormenv.games.chasers.rules.pieces import CLOSEST, DIE_SIDES, FURTHEST, GEARS, MOST_PLAYERS, SKILLS, Effect, Skill
from stormenv.games.chasers.rules.secrets import assigned_values
from stormenv.games.chasers.state import ChasersState, Phase, Status, cards_left
from stormenv.kit import NOBODY, Array, Axis, Blocks, ValueEncoding, View, add_to_feature, kernel, local_floats, show

PIP = 1 / DIE_SIDES
COUNTS = 3
ROUNDS = 13
POINTS = 20
SKILL_SETS = 2**SKILLS


class Value(Blocks):
    STAT = "stat:{rank}:{skill}", "The stat / 6. First comes the best at data, and the others are ranked by driving."
    LIVES = "lives:{rank}:{count}", "The player survives more knockouts than this."
    STATUS = "status:{rank}:{status}", "What the player has done this round."
    ACTOR = "actor:{rank}", "The player decides now."
    BEST = "best:{skill}:{value}", "Some player's stat is at least this."
    STAND_IN = "stand_in:{skill}", "The second-best stat / 6."
    TEAM = "team:{skills}", "The best chance that a different player passes a plain check in each of these."
    CHANCE = "chance:{skills}", "The same as things stand, for those who may still act in this round."
    PROMISE = "promise:{skills}", "`team` times `expected_rounds`."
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
        "skills": Axis.of(
            "+".join(skill for bit, skill in enumerate(Skill.labels()) if members >> bit & 1)
            for members in range(1, SKILL_SETS)
        ),
        "count": Axis.of(range(COUNTS)),
        "status": Axis.of(Status.labels()),
        "proximity": Axis.of(range(FURTHEST, CLOSEST + 1)),
        "round": Axis.of(range(ROUNDS)),
        "phase": Axis.of(Phase.labels()),
    }


@kernel
def observe(state: ChasersState, rules: ChasersRules, seat: int, view: View) -> None:
    gatherer = 0
    for player in range(rules.num_players):
        if standing(state, player, Skill.DATA) > standing(state, gatherer, Skill.DATA):
            gatherer = player
    for player in range(rules.num_players):
        rank = int(player != gatherer)
        for other in range(rules.num_players if rank else 0):
            rank += other != gatherer and standing(state, other, Skill.DRIVING) > standing(state, player, Skill.DRIVING)
        show_player(state, rules, player, rank, view)
    for skill in range(SKILLS):
        show_skill(state, rules, skill, view)
    show(view, Value.PHASE, 1.0, state.phase)
    show(view, Value.PROXIMITY, 1.0, state.proximity - FURTHEST)
    show(view, Value.POINTS, (state.points + rules.bonus) / POINTS)
    for count in range(COUNTS):
        show(view, Value.CHECKS, rules.time_checks_to_end - state.time_checks > count + 1, count)
    for gear in range(GEARS):
        show(view, Value.DAMAGED, state.damaged[gear], gear)
    show_team(state, rules, show_deck(state, rules, view), view)


@kernel
def stat(state: ChasersState, seat: int, skill: int) -> int:
    """0 until it is assigned."""
    return int(state.sheets[seat, skill]) if skill < assigned_values(state, seat) else 0


@kernel
def standing(state: ChasersState, seat: int, skill: int) -> int:
    """Of two who are equal in data, the worse driver stands higher, as the other will drive."""
    tie_break = stat(state, seat, Skill.MECHANICS) if skill == Skill.DRIVING else stat(state, seat, Skill.DRIVING)
    return (stat(state, seat, skill) * (DIE_SIDES + 1) - tie_break) * MOST_PLAYERS - seat


@kernel
def show_player(state: ChasersState, rules: ChasersRules, seat: int, rank: int, view: View) -> None:
    spare = rules.knockouts_to_die - state.knockouts[seat] - 1
    for skill in range(SKILLS):
        show(view, Value.STAT, state.sheets[seat, skill] * PIP, rank, skill)
    for count in range(COUNTS):
        show(view, Value.LIVES, spare > count, rank, count)
        add_to_feature(view, Value.AT_RISK, (spare == count) / rules.num_players, count)
    show(view, Value.STATUS, 1.0, rank, state.status[seat])
    show(view, Value.ACTOR, seat == state.to_move, rank)
    show(view, Value.UNASSIGNED, 1 - assigned_values(state, seat) / SKILLS, rank)


@kernel
def show_skill(state: ChasersState, rules: ChasersRules, skill: int, view: View) -> None:
    best = second = 0
    for seat in range(rules.num_players):
        best, second = max(best, stat(state, seat, skill)), max(second, min(best, stat(state, seat, skill)))
    for value in range(best):
        show(view, Value.BEST, 1.0, skill, value)
    show(view, Value.STAND_IN, second * PIP, skill)
    show(view, Value.NEXT_CHANCE, highest_pass(best, 0, state.proximity) * PIP, skill)
    show(view, Value.DEBUFF, state.debuffs[skill] / 3, skill)


@kernel
def show_team(state: ChasersState, rules: ChasersRules, rounds: float, view: View) -> None:
    """A set of skills is a number with a bit for each."""
    plain, now = local_floats(SKILL_SETS), local_floats(SKILL_SETS)
    plain[0] = now[0] = 1.0
    for seat in range(rules.num_players):
        may_act = Phase.ACT <= state.phase <= Phase.SHUFFLE and state.status[seat] <= Status.PASSED
        chances, chances_now = local_floats(SKILLS), local_floats(SKILLS)
        for skill in range(SKILLS):
            chances[skill] = stat(state, seat, skill) * PIP
            chances_now[skill] = needed_roll(state, seat, skill) * PIP * (may_act and can_attempt(state, skill))
        add_player(plain, chances)
        if may_act:
            add_player(now, chances_now)
    for skills in range(1, SKILL_SETS):
        show(view, Value.TEAM, plain[skills], skills - 1)
        show(view, Value.CHANCE, now[skills], skills - 1)
        show(view, Value.PROMISE, plain[skills] * rounds, skills - 1)
    show(view, Value.DATA_NOW, now[1 << Skill.DATA] * state.proximity / 2)


@kernel
def add_player(best: Array, chances: Array) -> None:
    """Larger sets come first, so that the player takes on one skill at most."""
    for skills in range(SKILL_SETS - 1, 0, -1):
        for skill in range(SKILLS):
            if skills >> skill & 1:
                best[skills] = max(best[skills], best[skills - (1 << skill)] * chances[skill])


@kernel
def show_deck(state: ChasersState, rules: ChasersRules, view: View) -> float:
    """Return `expected_rounds`."""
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
    return min(to_end, cards) / 16


ENCODING = ValueEncoding(name="value-v0", features=Value, axes=axes, observe=observe)
