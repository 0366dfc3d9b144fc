"""Damaged states, replays and maps, and games at odd options, all in a new interpreter that checks every index."""

import copy
import random
import tempfile
from pathlib import Path

import numpy as np
import pytest

import stormenv
from driving import SHORT_GAMES, every_game, run_python
from robustness.soak import require_bounds_checks
from stormenv.conformance import playout
from stormenv.core.constants import NOBODY
from stormenv.games.riders.options import SCENARIOS
from stormenv.io import InputError
from stormenv.replays import Replay

ODD = [None, -1, 0, 1, 2, 3, 7, 31, 32, 127, 128, NOBODY, 2**15, 2**70, 0.5, True, "", [], [0], {}]


def play_on(state, rng, nodes=40):
    for _ in range(nodes):
        for encoding in state.game.encoding_names:
            state.observation(rng.randrange(state.game.num_players), encoding)
        state.returns()
        if state.to_move == stormenv.TERMINAL:
            return
        state.apply(rng.choice(state.legal_actions() or [outcome for outcome, _ in state.chance_outcomes()]))


def damaged(data, donor, rng):
    """With a few fields, or numbers in them, changed to odd values or to those of another position."""
    data = copy.deepcopy(data)
    for key in rng.sample(list(data)[3:], rng.choice([1, 1, 2, 3])):
        if rng.random() < 0.4:
            data[key] = donor[key]
            continue
        parent = data
        while isinstance(parent[key], list) and parent[key] and rng.random() < 0.9:
            parent, key = parent[key], rng.randrange(len(parent[key]))
        parent[key] = rng.choice(ODD) if rng.random() < 0.6 else rng.randrange(50)
    return data


VARIANTS = {
    "chasers": ("chasers", {"preset": "partners"}),
    "riders": ("riders-v1", {"map_seeds": [7, 12], "max_rounds": 4}),
}


def fuzz(name):
    fuzz_game(name, SHORT_GAMES[name], 3000)
    if name in VARIANTS:
        fuzz_game(*VARIANTS[name], 1000)


def fuzz_game(name, options, rounds):
    game, rng = stormenv.load(name, **options), random.Random(0)
    states = [state for seed in range(6) for state in playout(game, seed)]
    require_bounds_checks(name)

    dicts, accepted = [state.to_dict() for state in rng.sample(states, 200)], 0
    for _ in range(rounds):
        data = damaged(rng.choice(dicts), rng.choice(dicts), rng)
        try:
            state = game.from_dict(data)
        except InputError:
            continue
        accepted += 1
        try:
            state.describe()
            play_on(state, rng)
        except Exception as error:
            raise AssertionError(f"from_dict accepted {data}") from error
    assert 0.1 * rounds < accepted < 0.9 * rounds

    batch, actions = stormenv.Batch(game, 1, autoreset=False), []
    while batch.to_move[0] >= 0 and len(actions) < 40:
        actions.append(rng.choice(np.flatnonzero(batch.masks[0])))
        batch.step(actions[-1:])
    lines, refused = Replay.from_actions(game, actions, seed=0).dumps().split("\n"), 0
    for _ in range(rounds // 50):
        changed, at = list(lines), rng.randrange(len(lines))
        changed[at] = rng.choice(
            ["", rng.choice(lines), lines[at][:-1], f"{lines[at].rpartition(':')[0]}: {rng.choice(ODD)}"]
        )
        try:
            play_on(Replay.loads("\n".join(changed)).states()[-1], rng)
        except InputError:
            refused += 1
    assert refused
    if name == "riders":
        fuzz_scenarios(rng, rounds // 10)


def fuzz_scenarios(rng, rounds):
    text, accepted = (SCENARIOS / "citadel.yaml").read_text(), 0
    for _ in range(rounds):
        at = rng.randrange(text.index("map:"), len(text))
        changed = text[:at] + rng.choice(["", *" .|-D+019ai\n", "99"]) + text[at + 1 :]
        try:
            with tempfile.TemporaryDirectory() as folder:
                (file := Path(folder) / "scenario.yaml").write_text(changed)
                game = stormenv.load("riders", rules=file)
        except InputError:
            continue
        accepted += 1
        play_on(game.new_state(), rng, 150)
    assert 0 < accepted < rounds


@pytest.mark.slow
@every_game
def test_whatever_a_file_gets_past_the_checks_stays_in_bounds(name):
    program = f"from robustness import soak, test_bounds as b; b.fuzz({name!r}); soak.soak({name!r}, 3000); print('ok')"
    assert run_python(program, NUMBA_BOUNDSCHECK=1) == "ok"
