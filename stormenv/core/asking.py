"""Asking an agent for its actions. Whatever plays an agent does so through `ask`, which decides what it may see."""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from stormenv.core import stepping
from stormenv.core.batch import Batch
from stormenv.core.blocks import move_array
from stormenv.io import IllegalAction
from stormenv.jit import Array

Method = TypeVar("Method", bound=Callable[..., Any])


class IllegalAnswer(IllegalAction):
    """An agent did not give a legal action. `row` is the first row of the batch for which it did not."""

    def __init__(self, message: str, row: int = 0) -> None:
        super().__init__(message)
        self.row = row


def trusted(act_batch: Method) -> Method:
    """Mark an `act_batch` that only takes copies of positions and noise keys, so that `ask` need not copy the batch."""
    vars(act_batch)["is_trusted"] = True
    return act_batch


def ask(agent: Any, batch: Batch, rows: Array) -> Array:
    """The id of the agent's action in each of these rows, which must be waiting for one.

    The agent has `act(state)` and perhaps `act_batch(batch, rows)`, and may answer with ids or names. It is handed
    copies, with dice of their own and resampled for the deciding seat. So nothing that it does can show it the real
    dice or another seat's secrets, or change the real games.
    """
    act_batch = getattr(agent, "act_batch", None)
    if act_batch is None:
        answers = np.fromiter((agent.act(state) for state in batch.seen(rows)), object, len(rows))
    else:
        is_safe = hasattr(act_batch, "is_trusted") and not batch.game.has_secrets
        handed = batch if is_safe else batch.for_agent(rows)
        answers = move_array(act_batch(handed, rows.copy()))
    if answers.shape != rows.shape:
        raise IllegalAnswer(f"act_batch gave an array of shape {answers.shape} for {len(rows)} games", int(rows[0]))
    ids = batch.game.actions.ids_of(answers)
    if (position := stepping.first_illegal(batch.games.progress, batch.games.legal, rows, ids)) >= 0:
        raise IllegalAnswer(str(batch.state(rows[position]).refusal(answers[position])), int(rows[position]))
    return ids
