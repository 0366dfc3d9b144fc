"""The solver and the rules of chasers, against a plain expectimax that shares no code with either."""

import functools
import itertools
import random
from statistics import fmean
from typing import NamedTuple

import pytest

import stormagents
import stormenv
from stormagents.evaluation.exact import grade
from stormagents.search.solver import solve

SKILLS = ("driving", "tracking", "data", "mechanics")
GEAR = {"driving": "engine", "tracking": "gps", "data": "antenna"}


class Position(NamedTuple):
    deck: tuple  # the kind of each card
    proximity: int
    knockouts: tuple
    points: int = 0
    time_checks: int = 0
    top: int | None = None
    debuffs: tuple = (0, 0, 0, 0)
    damaged: frozenset = frozenset()
    asleep: frozenset = frozenset()
    acted: frozenset = frozenset()
    passed: frozenset = frozenset()
    used: frozenset = frozenset()


def expectimax(options, sheets, choose):
    """The expected score when `choose` turns the values of a decision's actions into the decision's own."""
    seats, cards = range(len(sheets)), options["deck"]

    @functools.cache
    def decide(at, first):
        waiting = [seat % len(seats) for seat in range(first, first + len(seats))]
        waiting = [seat for seat in waiting if seat not in at.asleep | at.acted | at.passed]
        if not waiting:
            return draw(Position(*at[:6], damaged=at.damaged))
        seat = waiting[0]
        values = [decide(at._replace(passed=at.passed | {seat}), seat + 1)]
        for skill in SKILLS:
            if skill not in at.used and GEAR.get(skill) not in at.damaged:
                tried = at._replace(acted=at.acted | {seat}, used=at.used | {skill}, passed=frozenset())
                target = sheets[seat][SKILLS.index(skill)] - at.debuffs[SKILLS.index(skill)]
                chance = fmean(roll == 1 or roll <= target - {3: 1, 4: 2}.get(at.proximity, 0) for roll in range(1, 7))
                for won in successes(tried, seat, skill, chance):
                    values.append(chance * won + (1 - chance) * decide(tried, seat + 1))
        return choose(values)

    def successes(at, seat, skill, chance):
        def then(**changes):
            return decide(at._replace(**changes), seat + 1)

        def seeing(card):
            kept = then(top=card)
            return chance * choose([kept, then()]) + (1 - chance) * kept if cards[card].get("time_check") else kept

        if skill == "driving":
            away = at.points if at.proximity <= 2 else then(proximity=at.proximity - 2)
            return [away] if at.proximity == 4 else [away, then(proximity=min(at.proximity + 2, 4))]
        if skill == "tracking":
            return [fmean(map(seeing, at.deck))]
        if skill == "data":
            return [then(points=at.points + at.proximity)]
        return [then(damaged=at.damaged - {gear}) for gear in at.damaged]

    @functools.cache
    def draw(at):
        values = []
        for places in itertools.permutations(range(len(at.deck)), min(2, len(at.deck))):
            if at.top in (None, at.deck[places[0]]):
                drawn = [cards[at.deck[place]] for place in places]
                triggered = [card for card in drawn if card["proximity"][0] <= at.proximity <= card["proximity"][1]]
                left = tuple(card for place, card in enumerate(at.deck) if place not in places)
                values.append(resolve(at._replace(deck=left, top=None, proximity=max(at.proximity - 1, 1)), triggered))
        return fmean(values)

    def resolve(at, triggered):
        if max(at.knockouts) == options["knockouts_to_die"]:
            return 0
        if at.time_checks == options["time_checks_to_end"] or not (triggered or at.deck):
            return at.points + options["bonus"]
        if not triggered:
            return decide(at, 0)
        card, awake = triggered[0], set(seats) - at.asleep
        at = at._replace(
            time_checks=at.time_checks + card.get("time_check", 0),
            damaged=(at.damaged | {card.get("damage")}) - {None},
            debuffs=tuple(
                n + card.get("debuff", {}).get(skill, 0) for n, skill in zip(at.debuffs, SKILLS, strict=True)
            ),
            proximity=min(max(at.proximity + card.get("shift", 0), 1), 4),
        )
        groups = {"one": [{seat} for seat in awake], "all": [awake]}.get(card.get("knockout")) or [set()]
        return fmean(resolve(knocked_out(at, group), triggered[1:]) for group in groups)

    def knocked_out(at, group):
        return at._replace(asleep=at.asleep | group, knockouts=tuple(at.knockouts[s] + (s in group) for s in seats))

    deck = tuple(kind for kind, card in enumerate(cards) for _ in range(card["copies"]))
    return decide(Position(deck, options["start_proximity"], (0,) * len(seats)), 0)


def tiny_options(seed):
    rng, players = random.Random(seed), seed % 4 + 1
    effects = [
        *rng.sample([{"time_check": True}, {"knockout": "one"}, {"knockout": "all"}], 2),
        rng.choice([{"damage": gear} for gear in GEAR.values()]),
        rng.choice([{}, {"shift": rng.choice([-2, -1, 1, 3])}, {"debuff": dict.fromkeys(rng.sample(SKILLS, 2), 2)}]),
    ]
    copies = rng.choices([1, 2], k=4) if players < 3 else rng.sample([0, 1, 1, 6 - players], 4)
    return {
        "num_players": players,
        "sheets": [rng.choices(range(1, 7), k=4) for _ in range(players)],
        "start_proximity": rng.randint(1, 4),
        "time_checks_to_end": rng.randint(1, 2),
        "knockouts_to_die": rng.randint(1, 3),
        "bonus": rng.randint(0, 9),
        "deck": [
            {"name": f"c{kind}", "copies": n, "proximity": [rng.choice([1, 1, 2, 3]), rng.randint(3, 4)]} | effect
            for kind, (n, effect) in enumerate(zip(copies, effects, strict=True))
        ],
    }


@pytest.mark.parametrize("seed", [*range(8), *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(8, 60))])
def test_optimal_and_random_values_agree(seed):
    options = tiny_options(seed)
    game = stormenv.load("chasers", **options)
    result = grade(stormagents.load("random", game), game)
    assert result["optimal_value"] == pytest.approx(expectimax(options, options["sheets"], max), abs=1e-11)
    assert result["expected_score"] == pytest.approx(expectimax(options, options["sheets"], fmean), abs=1e-11)


def test_values_agree_when_the_sheet_is_rolled():
    deck = [
        {"name": "hail", "copies": 1, "proximity": [2, 4], "damage": "antenna"},
        {"name": "debris", "copies": 2, "proximity": [3, 4], "knockout": "one"},
    ]
    options = tiny_options(0) | {"sheets": None, "deck": deck, "start_proximity": 3, "knockouts_to_die": 1}
    best = [
        max(expectimax(options, [sheet], max) for sheet in itertools.permutations(values))
        for values in itertools.combinations(range(1, 7), 4)
    ]
    assert solve(stormenv.load("chasers", **options)).optimal_value == pytest.approx(fmean(best), abs=1e-11)
