"""`stormagents.review`: the mistakes in a saved game."""

import dataclasses
import math
import numbers
import os
import warnings
from collections.abc import Callable, Sequence
from typing import Any

from stormagents.api import specs
from stormagents.api.job import Job, listed, refuse_torchrun
from stormagents.baselines import scripts_for
from stormagents.console import Progress
from stormagents.evaluation import provenance
from stormagents.evaluation.evaluator import ALONE
from stormagents.evaluation.picks import Pick
from stormagents.evaluation.review.judge import Judge
from stormagents.evaluation.review.mistakes import (
    HORIZON,
    REVIEW_FORMAT,
    ROLLOUTS,
    decisions_in,
    default_least,
    find_mistakes,
)
from stormagents.evaluation.review.trials import FEWEST_TO_TEST, MAX_ROLLOUTS
from stormenv import Game
from stormenv.io import PathLike, checked_whole, require, require_type, short_repr
from stormenv.replays import Replay, read_replay

EXPERT = "expert"

_PLAYED_A_REVIEWED, _MOST_UNASKED, _MOST_GAMES = 100, 4, 1000
_ROLLOUTS_A_GAME = 200


def review(
    replay: Replay | PathLike,
    judge: Any = None,
    seats: Any = None,
    seed: int = 0,
    *,
    least: float | None = None,
    rollouts: int = ROLLOUTS,
    horizon: int = HORIZON,
    deterministic: bool = False,
    trust: bool = False,
    workers: int = 1,
    json: PathLike | None = None,
    progress: Progress | None = None,
    on_result: Callable[[dict[str, Any]], None] | None = None,
) -> dict[str, Any]:
    """Find the mistakes in a saved game, and return the result that `stormenv review --json` writes.

    A mistake is a move that rollouts confirm to cost more than `least`. The game need not be finished. `judge` is a
    spec or an agent; it defaults to `expert` where that was trained under the game's options, and otherwise to the
    strongest script. `seats` are the seats to review, by default all. The other keywords are the command's flags. To
    cancel a review, raise an exception in `progress`.
    """
    refuse_torchrun("review")
    require_type(replay, Replay | str | os.PathLike, "a Replay, or the path of one")
    path = None if isinstance(replay, Replay) else os.fspath(replay)
    replay = replay if isinstance(replay, Replay) else read_replay(replay)
    game = replay.game
    seats = range(game.num_players) if seats is None else sorted({*map(game.checked_seat, listed(seats, "seats"))})
    least = default_least(game) if least is None else _checked_least(least)
    rollouts = checked_whole("rollouts", rollouts, 2 * FEWEST_TO_TEST, MAX_ROLLOUTS)
    horizon = checked_whole("horizon", horizon, 0, 10**6)

    with Job([], game, seed, deterministic, trust, workers, progress, inputs=[path, judge], json=json) as job:
        seated = _judge(job, judge, horizon)
        name = seated.entrant.name
        require(horizon in (0, HORIZON) or seated.horizon, f"horizon: {name} has no values for this game to stop at")
        with job.playing() as evaluator:
            figures, _ = find_mistakes(seated, decisions_in(replay, seats), least, rollouts, evaluator)
        flags = {"judge": job.pinned(name), "seed": seed, "least": least, "rollouts": rollouts}
        flags |= {"horizon": seated.horizon or 0, "deterministic": bool(deterministic), "trust": bool(trust)}
        words = ["review", path or "REPLAY", *(word for seat in seats for word in ("--seat", str(seat)))]
        figures |= job.about(objects=[] if path else ["the replay"])
        command = provenance.command_line(words, game, flags)
        result = job.result(REVIEW_FORMAT, replay=path, seats=[*seats], **figures, command=command)
        del result["method"], result["deterministic"]
        return job.finish(result, on_result)


class AgentReview:
    """The review of an agent's first games in an evaluation. A report has one by default, where an expert fits."""

    def __init__(self, job: Job, games: int | None, judge: Any, played: int, has_report: bool) -> None:
        self.job = Job([], job.game, job.seed, trust=job.request.trust)
        self.evaluator = dataclasses.replace(job.evaluator, cluster=ALONE)
        if games is None:
            is_wanted = judge is not None or (has_report and specs.has_learnt(job.game, EXPERT))
            games = min(math.ceil(played / _PLAYED_A_REVIEWED), _MOST_UNASKED) if is_wanted else 0
        self.games = min(checked_whole("review", games, 0, _MOST_GAMES), played)
        require(self.games or judge is None, "a judge has nothing to do with no games to review")
        self.judge = _judge(self.job, judge, HORIZON) if self.games else None

    def flags(self) -> dict[str, Any]:
        return {"review": self.games, "judge": self.judge and self.job.pinned(self.judge.entrant.name)}

    def result(self, picks: Sequence[Pick]) -> dict[str, Any]:
        assert self.judge
        notes, rollouts = [pick.replay.notes for pick in picks], min(_ROLLOUTS_A_GAME * (len(picks) + 1), MAX_ROLLOUTS)
        decisions = [
            decision
            for number, pick in enumerate(picks)
            for decision in decisions_in(pick.replay, [notes[number]["agent_seat"]], number)
        ]
        figures, blamed = find_mistakes(self.judge, decisions, default_least(self.job.game), rollouts, self.evaluator)
        for mistake, (number, _, state, _) in zip(figures["mistakes"], blamed, strict=True):
            mistake.update(opponent=picks[number].opponent, game=notes[number]["game_number"], state=state.to_dict())
        return {"games": len(picks), **figures, "agents": self.job.about()["agents"]}


def default_judge(game: Game) -> str:
    return EXPERT if specs.has_learnt(game, EXPERT) else scripts_for(game)[-1]


def _judge(job: Job, given: Any, horizon: int) -> Judge:
    """A judge that learnt under other options has biased values, so its rollouts go to the end."""
    if given is None and (given := default_judge(job.game)) != EXPERT:
        warnings.warn(f"no bundled expert fits this game, so {given} judges; it will miss much", stacklevel=3)
    entrant = job.entrant(given)
    require(not entrant.agent.is_remote, "a language model cannot judge: it would play thousands of games")
    is_unfit = job.game.changes_from(entrant.agent.about().get("trained_options", {}))
    return Judge(entrant, job.game, job.seed, 0 if is_unfit else horizon)


def _checked_least(least: Any) -> float:
    is_number = isinstance(least, numbers.Real) and not isinstance(least, bool)
    require(is_number and 0 < least < math.inf, f"least must be a number above 0, not {short_repr(least)}")
    return float(least)
