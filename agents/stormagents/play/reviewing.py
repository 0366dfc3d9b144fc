"""The mistakes in a finished game, as a person is shown them."""

import threading
import time
from collections.abc import Sequence
from typing import Any, NamedTuple

from stormagents.api.review import EXPERT, default_judge, review
from stormagents.console import Progress
from stormagents.evaluation.review.mistakes import ROLLOUTS
from stormagents.play.live_game import LiveGame
from stormagents.play.words import label
from stormenv import Game
from stormenv.drawing import scene_of
from stormenv.io import InputError, require

_ROLLOUTS_A_SEAT = 2000
_PATIENCE_SECONDS = 60
"""A review that nobody has asked after for so long is given up."""


class Mistake(NamedTuple):
    at: int
    """Its position, among a game's stops."""
    seat: int
    played: str
    better: str
    cost: str
    marks: list[list[list[float]]]
    """For each panel, the places that stand for the better move."""


class Review:
    """It copies what it needs from the game, which may then change."""

    def __init__(self, live: LiveGame, seats: Sequence[int]) -> None:
        require(live.is_over, "a game is reviewed once it is over")
        require(live.viewer is None or [*seats] == [live.viewer], "other seats' moves would show their secrets")
        self.seats = [live.game.checked_seat(seat) for seat in seats]
        self._replay, self._stops, self._nodes = live.replay(), live.stops, [*live.nodes]
        self._judge = "optimal" if "optimal" in live.roster.names(live.game) else default_judge(live.game)

    def findings(self, progress: Progress | None = None) -> tuple[str, list[Mistake]]:
        """What was looked at, and the mistakes, costliest first."""
        rollouts = min(ROLLOUTS, _ROLLOUTS_A_SEAT * len(self.seats))
        found = review(self._replay, self._judge, self.seats, rollouts=rollouts, progress=progress)
        count = len(found["mistakes"])
        summary = f"{self._judge} confirms {count or 'no'} mistake{'s' * (count != 1)} in {found['decisions']} choices."
        summary += " Smaller ones may be lost in the luck of the dice."
        if self._judge not in ("optimal", EXPERT):
            summary += " No expert fits this game, and a weaker judge misses much."
        return summary, [*map(self._mistake, found["mistakes"])]

    def _mistake(self, found: dict[str, Any]) -> Mistake:
        state, better = self._nodes[found["move"]].state, found["better"]
        panels = scene_of(state).panels
        marks = [[[*map(float, spot.rect)] for spot in panel.spots if better in spot.actions] for panel in panels]
        cost = _cost(state.game, found["cost"], *found["ci95"])
        at = self._stops.index(found["move"])
        return Mistake(at, found["seat"], found["played_in_words"], f"{label(state, better)}.", cost, marks)


class BackgroundReview:
    """A review that runs while the page goes on asking how it stands."""

    def __init__(self, review: Review) -> None:
        self.is_given_up = False
        self._asked, self._status = time.monotonic(), dict[str, Any](done=0.0)
        threading.Thread(target=self._run, args=(review,), daemon=True).start()

    def status(self) -> dict[str, Any]:
        self._asked = time.monotonic()
        return self._status

    def _run(self, review: Review) -> None:
        try:
            summary, mistakes = review.findings(self._note)
            self._status = {"done": 1.0, "summary": summary, "mistakes": [each._asdict() for each in mistakes]}
        except Exception as error:  # nobody else would hear of it
            self._status = {"done": 1.0, "summary": f"The review failed: {error}", "mistakes": []}

    def _note(self, title: str, done: int, total: int) -> None:
        self.is_given_up |= time.monotonic() - self._asked > _PATIENCE_SECONDS
        if self.is_given_up:
            raise InputError("it was given up")
        self._status = {"done": done / total}


def _cost(game: Game, *figures: float) -> str:
    """Given the cost and the ends of its interval, which an exact judge leaves with no width."""
    if game.cooperative:
        unit, (cost, low, high) = "points of expected score", (f"{each:.2f}" for each in figures)
    else:
        shares = (game.return_to_share(each) - game.return_to_share(0.0) for each in figures)
        unit, (cost, low, high) = "percentage points of the chance to win", (f"{100 * each:.1f}" for each in shares)
    return f"{cost} {unit}" + f" (95%: {low} to {high})" * (low != high)
