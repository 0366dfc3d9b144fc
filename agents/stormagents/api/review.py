"""`stormagents.review`: the mistakes in a saved game."""

import dataclasses
import math
import numbers
import os
import warnings
from collections.abc import Callable, Sequence
from typing import Any

from stormagents.api import outputs, specs
from stormagents.api.loader import Loader, listed, refuse_torchrun
from stormagents.baselines import scripts_for
from stormagents.console import Progress
from stormagents.evaluation import provenance
from stormagents.evaluation.entrants import Entrant
from stormagents.evaluation.evaluator import Evaluator
from stormagents.evaluation.files import Outputs, Pick
from stormagents.evaluation.result import Result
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
from stormagents.text.agent import TextAgent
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
    """Find the moves in a game, finished or not, that rollouts confirm to cost more than `least`.

    `judge` is a spec or an agent: by default `expert`, or the last script of a game that has none. `seats` are those
    to review, by default all. It returns what `stormenv review --json` writes, and the other keywords are that
    command's flags. To cancel it, raise an exception in `progress`.
    """
    refuse_torchrun("review")
    require_type(replay, Replay | str | os.PathLike, "a Replay, or the path of one")
    path = None if isinstance(replay, Replay) else os.fspath(replay)
    replay = replay if isinstance(replay, Replay) else read_replay(replay)
    game, evaluator, kept = replay.game, Evaluator(workers, progress=progress), Outputs(json)
    seats = range(game.num_players) if seats is None else sorted({*map(game.checked_seat, listed(seats, "seats"))})
    least = default_least(game) if least is None else _checked_least(least)
    rollouts = checked_whole("rollouts", rollouts, 2 * FEWEST_TO_TEST, MAX_ROLLOUTS)
    horizon = checked_whole("horizon", horizon, 0, 10**6)
    outputs.check({"json": json}, [path, judge])

    loader = Loader(game, seed, deterministic, trust)
    entrant = load_judge(loader, judge)
    loader.warn_if_nobody_is_deterministic()
    seated = Judge(entrant, game, seed, horizon)
    if horizon not in (0, HORIZON) and seated.horizon is None:
        warnings.warn(f"the horizon does nothing: {entrant.name} has no values, so it plays to the end", stacklevel=2)
    findings = find_mistakes(seated, decisions_in(replay, seats), least, rollouts, evaluator)

    about = loader.about([entrant], [] if path else ["the replay"])
    flags = {"judge": loader.pinned(entrant.name), "seed": seed, "least": least, "rollouts": rollouts}
    flags |= {"horizon": seated.horizon or 0, "deterministic": bool(deterministic), "trust": bool(trust)}
    words = ["review", path or "REPLAY", *(word for seat in seats for word in ("--seat", str(seat)))]
    result = Result(
        format=REVIEW_FORMAT,
        replay=path,
        **provenance.heading(game, seed),
        seats=[*seats],
        **findings.figures,
        **{key: about[key] for key in ("agents", "python_objects", "versions")},
        command=provenance.command_line(words, game, flags),
    )
    kept.save(result, on_result)
    kept.finish(result)
    return result


class AgentReview:
    """The review of an agent in the first games of an evaluation, which a report has unasked where an expert fits."""

    def __init__(self, loader: Loader, games: int | None, judge: Any, played: int, has_report: bool) -> None:
        self.loader = dataclasses.replace(loader, deterministic=False, _loaded={})
        if games is None:
            is_wanted = judge is not None or (has_report and _expert_learnt(loader.game))
            games = min(math.ceil(played / _PLAYED_A_REVIEWED), _MOST_UNASKED) if is_wanted else 0
        self.games = min(checked_whole("review", games, 0, _MOST_GAMES), played)
        require(self.games or judge is None, "a judge has nothing to do with no games to review")
        self.judge = load_judge(self.loader, judge) if self.games else None

    def flags(self) -> dict[str, Any]:
        return {"review": self.games, "judge": self.judge and self.loader.pinned(self.judge.name)}

    def result(self, picks: Sequence[Pick], evaluator: Evaluator) -> dict[str, Any]:
        assert self.judge
        game, notes = self.loader.game, [pick.replay.notes for pick in picks]
        decisions = [
            decision
            for number, pick in enumerate(picks)
            for decision in decisions_in(pick.replay, [notes[number]["agent_seat"]], number)
        ]
        judge, rollouts = Judge(self.judge, game, self.loader.seed, HORIZON), _ROLLOUTS_A_GAME * (len(picks) + 1)
        figures, blamed = find_mistakes(judge, decisions, default_least(game), min(rollouts, MAX_ROLLOUTS), evaluator)
        for mistake, (number, _, state, _) in zip(figures["mistakes"], blamed, strict=True):
            mistake.update(opponent=picks[number].opponent, game=notes[number]["game_number"], state=state.to_dict())
        return {"games": len(picks), **figures, "agents": self.loader.about([self.judge])["agents"]}


def _expert_learnt(game: Game) -> bool:
    with warnings.catch_warnings(action="ignore"):
        return specs.has_bundled(game, EXPERT) and not specs.other_options(specs.load(EXPERT, game).about(), game)


def default_judge(game: Game) -> str:
    return EXPERT if specs.has_bundled(game, EXPERT) else scripts_for(game)[-1]


def load_judge(loader: Loader, judge: Any) -> Entrant:
    if judge is None and (judge := default_judge(loader.game)) != EXPERT:
        warnings.warn(f"no bundled expert fits this game, so {judge} judges; it will miss much", stacklevel=3)
    entrant = loader.entrant(judge)
    require(not isinstance(entrant.agent, TextAgent), "a language model cannot judge: it would play thousands of games")
    return entrant


def _checked_least(least: Any) -> float:
    is_number = isinstance(least, numbers.Real) and not isinstance(least, bool)
    require(is_number and 0 < least < math.inf, f"least must be a number above 0, not {short_repr(least)}")
    return float(least)
