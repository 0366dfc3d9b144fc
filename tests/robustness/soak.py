"""Random games at random and extreme options, with every index checked. `make soak` plays a million of each game."""

import random
import sys

import numpy as np
import pytest

import stormagents
import stormenv
from stormenv.conformance import playout
from stormenv.games.royale.rules.board import STORM_CARD_NAMES, Loot
from stormenv.io import InputError

SKILLS = ("driving", "tracking", "data", "mechanics")


def require_bounds_checks(name):
    """A planted bad index must raise, or the run proves nothing."""
    with pytest.raises(IndexError):
        for state in playout(stormenv.load(name), 0):
            state.record["actor" if name == "chasers" else "turn"] = 100
            state.observation(0)
            state.legal_actions()


def royale_options(edge, rng):
    short = rng.random() < 0.97  # most games are kept short, so that many options are tried
    return {
        "num_players": edge(2, 7),
        "max_hp": edge(3, 12 if short else 99),
        "max_walls": edge(0, 32),
        "trade_offers": edge(0, 2 if short else 9),
        "trade_size": edge(1, 32),
        "max_turns": edge(1, 40 if short else 10_000),
        "storm_cost": edge(0, 15),
        "location_costs": [edge(0, 15) for _ in range(16)],
        "location_storm_costs": [edge(0, 15) for _ in range(16)],
        "loot_deck": {card: edge(0, 8) for card in rng.sample(Loot.labels(), edge(0, 10))},
        "storm_deck": {card: edge(0, 8) for card in rng.sample(STORM_CARD_NAMES, edge(0, 41))},
    }


def chasers_options(edge, rng):
    def card(number, copies):
        effects = [{}, {"time_check": True}, {"damage": rng.choice(["engine", "gps", "antenna"])}]
        effects += [{"knockout": rng.choice(["one", "all"])}, {"shift": edge(-99, 99)}]
        effects += [{"debuff": {skill: edge(0, 99) for skill in rng.sample(SKILLS, edge(1, 4))}}]
        proximity = sorted([edge(1, 4), edge(1, 4)])
        return {"name": f"card {number}", "copies": copies, "proximity": proximity, **rng.choice(effects)}

    players, kinds = edge(1, 4), edge(1, 32)
    return {
        "num_players": players,
        "sheets": rng.choice([None, [[edge(1, 6) for _ in SKILLS] for _ in range(players)]]),
        "start_proximity": edge(1, 4),
        "time_checks_to_end": edge(1, 9),
        "knockouts_to_die": edge(1, 9),
        "bonus": edge(0, 99),
        "deck": [card(number, edge(0, 99 // kinds)) for number in range(kinds)],
        "sheet_values": rng.sample(range(1, 7), edge(4, 6)),
        "anonymous_seats": rng.random() < 0.3,
    } | rng.choice([{}, {}, {"secret_sheets": True, "sheets": None}])


def riders_options(edge, rng):
    rounds = {"max_rounds": edge(1, 8 if rng.random() < 0.98 else 1000)}
    if rng.random() < 0.2:
        return rounds | {"preset": rng.choice(["crossroads", "arena", "citadel"]), "num_players": edge(2, 4)}
    rows, columns = (edge(1, 6 if rng.random() < 0.9 else 16) for _ in range(2))
    spaces = [f"{chr(97 + column)}{row + 1}" for row in range(rows) for column in range(columns)]
    rng.shuffle(spaces)

    def marks(wall, count):
        return rng.choices([" ", wall, "D"], [12, 2, 1], k=count)

    lines = [frame := "+-" * columns + "+"]
    for _ in range(rows):
        lines += ["|." + "".join(f"{mark}." for mark in marks("|", columns - 1)) + "|"]
        lines += ["+" + "".join(f"{mark}+" for mark in marks("-", columns))]

    def attack():
        return f"{rng.choice(['melee', 'ranged'])} {edge(1, 12)}"

    def boosts():
        return {"defense": edge(0, 12) * (rng.random() < 0.3), "rerolls": edge(0, 6)}

    def hero(number):
        cards = [f"card{3 * number + each}" for each in range(edge(0, 3))]
        return {"life": edge(1, 30), "defense": edge(0, 12), "cards": cards, "ability": rng.choice(abilities)}

    abilities, guilds, life = [None, "fury", "stealth"], edge(2, 4), edge(1, 30)
    free = spaces[3 * guilds :]
    monsters = [{"kind": "beast", "space": space} for space in rng.sample(free * 2, edge(0, min(32, 2 * len(free))))]
    beast = {"life": life, "overkill": edge(life, 31), "defense": edge(0, 12), "move": edge(0, 6), "attack": attack()}
    return rounds | {
        "num_players": edge(2, guilds),
        "map": "\n".join([*lines[:-1], frame]),
        "starts": [spaces[3 * seat : 3 * seat + 3] for seat in range(guilds)],
        "monsters": monsters,
        "relics": rng.choices(spaces, k=edge(0, 8)),
        "spawns": rng.sample(spaces, edge(0, min(32, len(spaces)))),
        "portals": list(zip(spaces[::2], spaces[:0:-2], strict=False))[: edge(0, 3)],
        "rival_kills": edge(1, 3),
        "hunt": edge(0, len(monsters)),
        "quests_to_win": edge(1, 3),
        "heroes": {f"hero{number}": hero(number) for number in range(edge(1, 4))},
        "cards": {f"card{n}": {"attack": attack(), "drains": rng.random() < 0.3, **boosts()} for n in range(12)},
        "mounts": {
            f"mount{n}": {"life": edge(1, 30), "attack": rng.choice([None, attack()])} for n in range(edge(1, 8))
        },
        "upgrades": {f"upgrade{number}": boosts() for number in range(edge(1, 8))},
        "bestiary": {"beast": beast},
    }


def play(game, size, seed):
    """Return how many games were played. The longer a game can be, the fewer are."""
    options = game.options_dict()
    size = 8 if options.get("max_turns", 0) > 40 or options.get("max_rounds", 0) > 8 else size
    batch, agent = stormenv.Batch(game, size, seed, autoreset=False, threads=1), stormagents.load("random", game)
    returns, steps = np.zeros((size, game.num_players)), 0
    while len(rows := np.flatnonzero(batch.to_move >= 0)):
        if steps % 16 == 0:
            assert 0 <= batch.observations.min() <= batch.observations.max() <= 1, options
            assert game.from_dict((state := batch.state(rows[0])).to_dict()) == state, options
        returns += batch.step(agent.act_batch(batch, rows), rows).rewards
        steps += 1
        assert steps < 10**7, options
    assert (returns == returns[:, :1]).all() if game.cooperative else abs(returns.sum(axis=1)).max() < 1e-5, options
    return size


def soak(name, games, seed=0):
    require_bounds_checks(name)
    rng, played, settings = random.Random(seed), 0, 0

    def edge(low, high):
        return rng.choice([low, high, rng.randint(low, high), rng.randint(low, high)])

    while played < games:
        options = {"royale": royale_options, "chasers": chasers_options, "riders": riders_options}[name](edge, rng)
        grid = name != "chasers" and rng.random() < 0.1
        try:
            game = stormenv.load(name, observation="grid" if grid else "vector", **options)
        except InputError:
            continue
        played, settings = played + play(game, min(games // 30, 1000), settings), settings + 1
    return f"{name}: {played:,} games with {settings:,} sets of options"


if __name__ == "__main__":
    for name in sys.argv[1:] or ("royale", "chasers", "riders"):
        print(soak(name, 1_000_000), flush=True)
