"""The checks that a game with secrets must pass. Any other game passes them at once."""

import random
import zlib
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from stormenv.conformance.playouts import GAMES, MOST_GAMES, moves_of, playout_with_moves
from stormenv.core.constants import CHANCE
from stormenv.core.game import Game, State
from stormenv.core.histories import told_alike
from stormenv.core.state_array import StateArray, as_bytes
from stormenv.drawing import scene_of
from stormenv.drawing.vector import scene_svg
from stormenv.jit import Array

CASES = 12
"""How many moves of each kind, hidden and open, get the slower checks."""
SAMPLES = 10_000
DEVIATIONS = 5
_BUCKETS = 16


class Case(NamedTuple):
    """A move of random play that left something which the seat does not know."""

    before: State
    move: int
    seat: int

    @property
    def is_hidden(self) -> bool:
        return self.before.name_of(self.move, self.seat) != self.before.name_of(self.move)

    def after(self, move: int | None = None) -> State:
        state = self.before.clone()
        state.apply(self.move if move is None else move)
        return state

    def rivals(self) -> list[int]:
        """The other moves that the seat would have been told in the same words."""
        name = self.before.name_of(self.move, self.seat)
        return [
            move for move in moves_of(self.before) if move != self.move and self.before.name_of(move, self.seat) == name
        ]


def secrets_stay_secret(game: Game) -> None:
    """Two positions that a seat cannot tell apart give it the same observations, mask, text, picture and samples.

    The pairs come from `resample`, and from moves that the seat is told under one name.
    """
    cases = _cases(game)
    for number, case in enumerate(cases):
        state, seat = case.after(), case.seat
        sample = state.resample(seat, number)
        assert game.from_dict(sample.to_dict()) == sample, f"resampling gave a position that is not whole\n{sample}"
        _assert_alike(state, sample, seat, _plain_views)
    for case in _some(cases):
        state, seat, rivals = case.after(), case.seat, case.rivals()
        for rival in rivals:
            told = [(case.before.tell(move, seat), case.before.events(move, seat)) for move in (case.move, rival)]
            assert told[0] == told[1], f"the sentence for a move gives a secret away to seat {seat}: {told}"
        if not case.is_hidden:
            _assert_events_alike(case)
        samples = [sample for seed in range(8) if (sample := state.resample(seat, seed)) != state]
        for other in [*map(case.after, rivals[:2]), *samples[:1]]:
            _assert_alike(state, other, seat, _plain_views)
            _assert_alike(state, other, seat, _pictures)


def resampling_has_the_right_frequencies(game: Game) -> None:
    """Samples vary, and follow Bayes' rule: to resample after a chance move is to resample before it and then play it.

    The game starts with nothing hidden, so that fixes the frequencies of all that chance deals.
    """
    for case in _some(_cases(game)):
        samples, counts = _distinct_samples(case.after(), case.seat)
        assert len(samples) > 1 or not case.rivals(), f"resampling for seat {case.seat} never varies in\n{case.after()}"
        if case.before.to_move == CHANCE:
            expected, weights, worth = _by_bayes(case)
            found, wanted = _frequencies(samples, counts), _frequencies(expected, weights)
            mean = (found + wanted) / 2
            allowed = DEVIATIONS * np.sqrt(np.abs(mean * (1 - mean)) * (1 / SAMPLES + 1 / worth)) + 1e-9
            worst = np.argmax(np.abs(found - wanted) - allowed)
            assert abs(found[worst] - wanted[worst]) <= allowed[worst], (
                f"resampling for seat {case.seat} gives something {found[worst]:.1%} of the time "
                f"that chance gives {wanted[worst]:.1%} of the time, in\n{case.after()}"
            )


def _cases(game: Game) -> list[Case]:
    cases: list[Case] = []
    for seed in range(MOST_GAMES if game.has_secrets else 0):
        for state, move in list(playout_with_moves(game, seed))[:-1]:
            for case in (Case(state, move, seat) for seat in range(game.num_players)):
                after = case.after()
                if case.is_hidden or any(after.resample(case.seat, each) != after for each in range(2)):
                    cases.append(case)
        if seed + 1 >= GAMES and sum(case.is_hidden for case in cases) >= CASES:
            break
    assert cases or not game.has_secrets, f"in {MOST_GAMES} games no move was hidden, and resampling never varied"
    return cases


def _some(cases: list[Case]) -> Iterator[Case]:
    rng = random.Random(0)
    for kind in ([case for case in cases if case.is_hidden == hidden] for hidden in (True, False)):
        yield from rng.sample(kind, min(len(kind), CASES))


def _assert_alike(state: State, other: State, seat: int, views_of: Any) -> None:
    for (what, one), (_, another) in zip(views_of(state, seat), views_of(other, seat), strict=True):
        assert one == another, f"{what} gives a secret away to seat {seat}. It differs between\n{state}\nand\n{other}"


def _assert_events_alike(case: Case) -> None:
    """An open move causes the same in each sample, unless it shows the seat something that differs between them."""
    seat, events, known = case.seat, case.before.events(case.move, case.seat), case.after().resample(case.seat, 0)
    for seed in range(4):
        other = case._replace(before=case.before.resample(seat, seed))
        if case.move in moves_of(other.before) and other.after().resample(seat, 0) == known:
            told = other.before.events(case.move, seat)
            assert told == events, f"what a move causes gives a secret away to seat {seat}: {events} or {told}"


def _plain_views(state: State, seat: int) -> Iterator[tuple[str, Any]]:
    yield "to_move", state.to_move
    yield "the returns", state.returns()
    for name in state.game.encoding_names:
        yield f"the observation {name}", state.observation(seat, name).tobytes()
    yield "the text", state.describe(seat)
    own_actions = state.legal_actions() if state.to_move == seat else []
    yield "the mask", own_actions
    yield "the sentence for a move", [state.tell(action, seat) for action in own_actions]
    yield "resampling", state.resample(seat, 0)


def _pictures(state: State, seat: int) -> Iterator[tuple[str, Any]]:
    scene = scene_of(state, seat=seat)
    yield "the picture", (scene_svg(scene), scene.prompt, scene.forms, [panel.spots for panel in scene.panels])
    names = [state.game.action_names[action] for action in state.legal_actions() if state.to_move == seat]
    yield "a button", [(scene.guide.label(state, name), scene.guide.effect(state, name)) for name in names]


def _distinct_samples(state: State, seat: int) -> tuple[StateArray, Array]:
    samples = StateArray(state.game, [state])[np.zeros(SAMPLES, np.int64)].resample(seat, np.arange(SAMPLES))
    _, rows, counts = np.unique(as_bytes(samples.records), return_index=True, return_counts=True)
    return samples[rows], counts


def _by_bayes(case: Case) -> tuple[StateArray, Array, float]:
    """Where samples from before the move lead, if they look as the real game did; weights; the effective count."""
    (samples, counts), seat = _distinct_samples(case.before, case.seat), case.seat
    children, parents, moves, chances = samples.children()
    fits = (children.observe(seat) == case.after().observation(seat)).reshape(len(children), -1).all(axis=1)
    fits[fits] = told_alike(samples, parents[fits], moves[fits], seat, case.before.name_of(case.move, seat))
    assert fits.any(), f"no sample for seat {seat} can lead to what it saw next, from\n{case.before}"
    likelihoods = np.bincount(parents[fits], chances[fits], len(samples))
    worth = (counts @ likelihoods) ** 2 / (counts @ likelihoods**2)
    return children[fits], (counts[parents] * chances)[fits], worth


def _frequencies(states: StateArray, weights: Array) -> Array:
    """Of each value of each byte, and of a few buckets of whole positions, in which wrong combinations show."""
    data = states.records.view(np.uint8).reshape(len(states), -1)
    columns = np.column_stack([data, [zlib.crc32(row.tobytes()) % _BUCKETS for row in data]])
    cells = columns + 256 * np.arange(columns.shape[1])
    return np.bincount(cells.ravel(), np.repeat(weights / weights.sum(), cells.shape[1]), 256 * cells.shape[1])
