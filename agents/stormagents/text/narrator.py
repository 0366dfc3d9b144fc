"""Following a batch's games move by move, dice included, to tell language models what has just happened."""

from collections import deque
from typing import Any

from stormagents.agent import Agent
from stormagents.text import story
from stormenv import Batch
from stormenv.core import engine
from stormenv.core.generator import seed_key
from stormenv.jit import Array, new_record


class Narrated(Agent):
    """A language model that is told the recent moves of a batch which has just been dealt."""

    def __init__(self, model: Any, batch: Batch) -> None:
        super().__init__(batch.game)
        self.model = model
        self.stories = [_Story(batch, game_id, model.settings.recent_moves) for game_id in batch.game_ids.tolist()]

    def act_batch(self, batch: Batch, rows: Any) -> Array:
        recent = [self.stories[row].recent() for row in rows]
        return self.model.decide(batch.seen(rows), batch.noise_keys(rows, self.model.key), recent)

    def follow(self, rows: Array, actions: Array) -> None:
        for row, action in zip(rows.tolist(), actions.tolist(), strict=True):
            self.stories[row].play(action)


class _Story:
    def __init__(self, batch: Batch, game_id: int, most: int) -> None:
        self.state, self.deal = batch.game.new_state(), new_record(engine.DEAL)
        views = batch.game.num_players if batch.game.has_secrets else 1
        self.lines: list[deque[str]] = [deque(maxlen=most) for _ in range(views)]
        engine.shuffle(self.deal, seed_key(batch.seed, batch.purpose), game_id)
        self.play(self._automatic_move())

    def play(self, move: int) -> None:
        """This move, and all that follow by themselves."""
        while move >= 0:
            for seat, lines in enumerate(self.lines):
                lines.append(str(story.told(self.state, move, seat if self.state.game.has_secrets else None)))
            self.state.apply(move)
            move = self._automatic_move()

    def recent(self) -> list[str]:
        """The last moves, as the seat to move was told them."""
        return list(self.lines[self.state.to_move % len(self.lines)])

    def _automatic_move(self) -> int:
        return engine.automatic_move(self.state.record, self.state.game.rules, self.deal)
