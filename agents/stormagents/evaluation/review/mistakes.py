"""From games to the mistakes in them."""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

import numpy as np

from stormagents.evaluation.evaluator import Evaluator
from stormagents.evaluation.review.judge import NO_MOVE, Judge
from stormagents.evaluation.review.trials import Candidates, Trials
from stormagents.evaluation.statistics import student_interval
from stormagents.search.planner import is_valued
from stormenv import Game, State, StateArray
from stormenv.core.replay import Replay
from stormenv.jit import Array

REVIEW_FORMAT = 1
ROLLOUTS = 4000
HORIZON = 24


class Decision(NamedTuple):
    replay: int
    """Its game's place among those under review."""
    move: int
    state: State
    played: list[int]
    """One action, or all those with which the seat built an offer."""


def default_least(game: Game) -> float:
    """A twentieth of a point of a team's score, or about a hundredth of a win."""
    return 0.05 if game.cooperative else 0.01


def decisions_in(replay: Replay, seats: Collection[int], number: int = 0) -> list[Decision]:
    """An offer is one decision, since its parts mean nothing alone."""
    states, found = StateArray(replay.game, replay.walk())[:-1], list[Decision]()
    choices = np.flatnonzero(states.masks().sum(axis=1) > 1)
    for move, is_whole in zip(choices.tolist(), is_valued(states[choices]), strict=True):
        state, action = states[move], replay.game.actions.id_of(replay.moves[move])
        if is_whole or not found or found[-1].state.to_move != state.to_move:
            found.append(Decision(number, move, state, []))
        found[-1].played.append(action)
    return [decision for decision in found if decision.state.to_move in seats]


def find_mistakes(
    judge: Judge, decisions: Sequence[Decision], least: float, rollouts: int, evaluator: Evaluator
) -> tuple[dict[str, Any], list[Decision]]:
    """Give a review's figures, with the costliest mistake first, and the decision behind each mistake.

    A mistake's whole interval lies above `least`, and the intervals of all that were tested hold together.
    """
    rows, candidates = _candidates(judge, decisions)
    trials = Trials(judge, candidates, least, rollouts, evaluator)
    screened = trials.screen()
    tested = trials.test(screened)
    found = []
    for index, sample in sorted(tested.items(), key=lambda item: -item[1].mean):
        interval, decision = student_interval(sample, len(tested)), decisions[rows[index]]
        if interval[0] > least:
            cost = {"cost": sample.mean, "ci95": [*interval], "rollouts": sample.count}
            found.append((_described(decision, int(candidates.better[index])) | cost, decision))
    figures = {
        "judge": judge.entrant.name,
        "least": least,
        "horizon": judge.horizon,
        "decisions": len(decisions),
        "doubted": len(rows),
        "screened": len(screened),
        "tested": len(tested),
        "rollouts": trials.spent,
        "mistakes": [mistake for mistake, _ in found],
    }
    return figures, [decision for _, decision in found]


def _candidates(judge: Judge, decisions: Sequence[Decision]) -> tuple[Array, Candidates]:
    """The decisions at which the judge likes another move better."""
    states = StateArray(judge.game, [each.state for each in decisions])
    played = np.full((len(states), max((len(each.played) for each in decisions), default=1)), NO_MOVE)
    for line, decision in zip(played, decisions, strict=True):
        line[: len(decision.played)] = decision.played
    probs = judge.preferences(states)
    better, everyone = probs.argmax(axis=1), np.arange(len(states))
    preference = probs[everyone, better] - probs[everyone, played[:, 0]]
    rows = np.flatnonzero(preference > 0)
    rows = rows[np.lexsort((-preference[rows], -judge.estimated_costs(states[rows], played[rows], better[rows])))]
    return rows, Candidates(states[rows], played[rows], better[rows])


def _described(decision: Decision, better: int) -> dict[str, Any]:
    state, seat, names = decision.state, decision.state.to_move, decision.state.game.action_names
    words, reached = [], StateArray(state.game, [state])
    for action in decision.played:
        words.append(reached[0].tell(action, seat))
        reached = reached.after([action])
    return {
        "move": decision.move,
        "seat": seat,
        "played": names[decision.played[0]],
        "better": names[better],
        "played_in_words": " ".join(words),
        "better_in_words": state.tell(better, seat),
        "position": state.describe(seat),
    }
