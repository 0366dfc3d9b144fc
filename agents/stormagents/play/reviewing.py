"""The mistakes in a finished game, as a person is shown them."""

import threading
import time
from collections.abc import Sequence
from typing import Any, NamedTuple

from stormagents.api.review import review
from stormagents.console import Progress
from stormagents.evaluation.review.mistakes import ROLLOUTS
from stormagents.play.live_game import LiveGame
from stormagents.play.roster import OPTIMAL, best_script
from stormagents.play.words import label
from stormenv import Game
from stormenv.drawing import scene_of
from stormenv.io import require

_ROLLOUTS_A_SEAT = 2000
_PATIENCE_SECONDS = 60
"""A review that nobody has asked after for so long is cancelled."""


_BY_ROLLOUTS = "Each doubtful move is played out many times beside a better one, so luck can hide a small mistake."
_METHODS = {
    OPTIMAL: "This game is solved, so each cost is exact.",
    None: f"{_BY_ROLLOUTS} No expert has learnt these rules, and a script misses more.",
}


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
        judge = live.roster.judge(live.game)
        self._judge = judge or best_script(live.game)
        self.method = _METHODS.get(judge, _BY_ROLLOUTS)
        """How mistakes are found, in words."""

    def findings(self, progress: Progress | None = None) -> tuple[str, list[Mistake]]:
        """What was looked at, and the mistakes, costliest first."""
        rollouts = min(ROLLOUTS, _ROLLOUTS_A_SEAT * len(self.seats))
        found = review(self._replay, self._judge, self.seats, rollouts=rollouts, progress=progress)
        count = len(found["mistakes"])
        summary = f"{self._judge} confirms {count or 'no'} mistake{'s' * (count != 1)} in {found['decisions']} choices."
        return f"{summary} {self.method}", [*map(self._mistake, found["mistakes"])]

    def _mistake(self, found: dict[str, Any]) -> Mistake:
        state, better = self._nodes[found["move"]].state, found["better"]
        panels = scene_of(state).panels
        marks = [[[*map(float, spot.rect)] for spot in panel.spots if better in spot.actions] for panel in panels]
        cost = _cost(state.game, found["cost"], *found["ci95"])
        at = self._stops.index(found["move"])
        return Mistake(at, found["seat"], found["played_in_words"], f"{label(state, better)}.", cost, marks)


class BackgroundReview:
    """A review that runs in a thread, while the page polls its status."""

    def __init__(self, review: Review) -> None:
        self.is_cancelled = False
        self._status = dict[str, Any](done=0.0, summary=review.method)
        self._asked = self._began = time.monotonic()
        threading.Thread(target=self._run, args=(review,), daemon=True).start()

    def status(self) -> dict[str, Any]:
        """The share that is `done`, a `summary`, and the `seconds_left` at most or, at the end, the `mistakes`."""
        self._asked = time.monotonic()
        return self._status

    def cancel(self) -> None:
        """Stop the review, unless it has finished."""
        self.is_cancelled |= "mistakes" not in self._status

    def _run(self, review: Review) -> None:
        try:
            summary, mistakes = review.findings(self._note)
            self._status = {"done": 1.0, "summary": summary, "mistakes": [each._asdict() for each in mistakes]}
        except Exception as error:  # nobody else would hear of it
            self._status = {"done": 1.0, "summary": f"The review failed: {error}", "mistakes": []}

    def _note(self, title: str, done: int, total: int) -> None:
        now = time.monotonic()
        self.is_cancelled |= now - self._asked > _PATIENCE_SECONDS
        require(not self.is_cancelled, "it was cancelled")
        if done:
            self._status = self._status | {
                "done": done / total,
                "seconds_left": (now - self._began) * (total / done - 1),
            }
        else:
            self._began = now  # loading the judge says nothing of the pace


def _cost(game: Game, *figures: float) -> str:
    """Given the cost and the ends of its interval, which an exact judge leaves with no width."""
    if game.cooperative:
        unit, (cost, low, high) = "points of expected score", (f"{each:.2f}" for each in figures)
    else:
        shares = (game.return_to_share(each) - game.return_to_share(0.0) for each in figures)
        unit, (cost, low, high) = "percentage points of the chance to win", (f"{100 * each:.1f}" for each in shares)
    return f"{cost} {unit}" + f" (95%: {low} to {high})" * (low != high)
