"""Following a batch's games move by move, dice included, to tell language models what has just happened."""

from collections import deque
from collections.abc import Sequence
from typing import Any

from stormagents.text import story
from stormagents.text.agent import TextAgent
from stormenv import Batch
from stormenv.core import engine
from stormenv.core.asking import trusted
from stormenv.core.generator import seed_key
from stormenv.jit import Array, new_record


class Narrator:
    """For a batch that has just been dealt. `agents` are the given ones, with each language model listening."""

    def __init__(self, batch: Batch, agents: Sequence[Any]) -> None:
        self.agents = [_Listener(agent, self) if isinstance(agent, TextAgent) else agent for agent in agents]
        most = max((agent.settings.recent_moves for agent in agents if isinstance(agent, TextAgent)), default=0)
        self.stories = [_Story(batch, game_id, most) for game_id in batch.game_ids.tolist()] if most else []

    def follow(self, rows: Array, actions: Array) -> None:
        for row, action in zip(rows.tolist(), actions.tolist(), strict=True) if self.stories else ():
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

    def recent(self, most: int) -> list[str]:
        """The last moves, as the seat to move was told them."""
        return list(self.lines[self.state.to_move % len(self.lines)])[-most:]

    def _automatic_move(self) -> int:
        return engine.automatic_move(self.state.record, self.state.game.rules, self.deal)


class _Listener:
    def __init__(self, agent: TextAgent, narrator: Narrator) -> None:
        self.agent, self.narrator = agent, narrator

    @trusted
    def act_batch(self, batch: Batch, rows: Array) -> Array:
        most = self.agent.settings.recent_moves
        recent = [self.narrator.stories[row].recent(most) for row in rows] if most else None
        return self.agent.decide(batch.states[rows], batch.noise_keys(rows, self.agent.key), recent)
