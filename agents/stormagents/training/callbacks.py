"""Users' code that follows a run: trackers, curves of their own, and stopping early."""

import contextlib
import copy
import json
import math
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from stormagents.agent import Agent
from stormagents.imports import find_attribute, hook_error
from stormagents.training.learner import finite_number
from stormenv.io import InputError, require, short_repr, suggest

if TYPE_CHECKING:
    from stormagents.training.trainer import Trainer


class Run:
    """A run in progress, as its callbacks see it."""

    def __init__(self, trainer: "Trainer", folder: Path) -> None:
        self.folder = folder
        self.game = trainer.setup.game
        self.config: dict[str, Any] = trainer.config.model_dump(mode="json")
        """The complete config. It is for reading, and an edit stops the run."""
        self.state: dict[str, Any] = json.loads(trainer.callback_state)
        """Whatever the callbacks keep here, in JSON's types, comes back on a resume."""
        self.outcome: str | None = None
        """In `on_end` it is "finished" (by `stop` too), "interrupted" or "failed"."""
        self._trainer = trainer
        self._recorded: dict[str, float] = {}
        self._is_stopped = False

    @property
    def step(self) -> int:
        return self._trainer.step

    def agent(self) -> Agent:
        """Return a frozen copy of the learner as it is now."""
        return self._trainer.learner.agent()

    def record(self, name: str, value: float) -> None:
        """Add a point to a curve of your own. Later callbacks see it among this round's curves."""
        require(isinstance(name, str) and name.strip() not in ("", "step"), f"{short_repr(name)} cannot name a curve")
        self._recorded[name] = finite_number(name, value)

    def stop(self) -> None:
        """End the run after this round, with its final checkpoint."""
        self._is_stopped = True


class Callback:
    """Follows a training run. Override any of its methods. Under torchrun only the first rank calls them."""

    def on_start(self, run: Run) -> None:
        """Called before the first round of a run or a resume."""

    def on_evaluation(self, run: Run, step: int, score: float) -> None:
        """Called after each evaluation. `score` is the mean return by which the best checkpoint is chosen."""

    def on_curves(self, run: Run, step: int, curves: dict[str, float]) -> None:
        """Called after each round, with the newest point of each curve."""

    def on_checkpoint(self, run: Run, step: int, path: Path) -> None:
        """Called after each file in `checkpoints/` is written."""

    def on_end(self, run: Run) -> None:
        """Called when the run ends, unless it is killed. `run.outcome` says how it ended."""


_EVENTS = [name for name in vars(Callback) if name.startswith("on_")]
_SB3_EVENTS = {
    **dict.fromkeys(("_on_step", "_on_rollout_start", "_on_rollout_end"), "on_curves"),
    **dict.fromkeys(("_init_callback", "_on_training_start"), "on_start"),
    "_on_training_end": "on_end",
}


def checked_callback(callback: Any) -> Callback:
    require(isinstance(callback, Callback), f"expected a stormagents.Callback object, not {short_repr(callback)}")
    for name in dir(type(callback)):
        if name in _SB3_EVENTS or (name.startswith("on_") and name not in _EVENTS):
            advice = f"the nearest event here is {_SB3_EVENTS[name]}" if name in _SB3_EVENTS else suggest(name, _EVENTS)
            raise InputError(f"{type(callback).__name__}.{name} would never be called; {advice}")
    return callback


def made_callback(reference: str) -> Callback:
    make = find_attribute(reference)
    try:
        callback = make()
    except Exception as error:
        raise hook_error(f"{reference}()", error) from error
    return checked_callback(callback)


class Callbacks:
    """A run's callbacks. One that raises hears only `on_end`, and its error waits until the run is saved."""

    def __init__(self, callbacks: Sequence[Callback], trainer: "Trainer", folder: Path) -> None:
        self.callbacks = list(callbacks)
        self.everyone = list(callbacks)
        self.trainer = trainer
        self.run = Run(trainer, folder)
        self.config = trainer.config.model_dump(mode="json")
        self.failures: list[BaseException] = []

    @property
    def end_the_run(self) -> bool:
        return self.run._is_stopped or bool(self.failures)

    def tell(self, event: str, *arguments: Any) -> None:
        for callback in list(self.callbacks):
            self._tell(callback, event, *arguments)

    def after_round(self, figures: Mapping[str, float], score: float | None) -> dict[str, float]:
        """The round's curves, with those that the callbacks recorded."""
        step, recorded = self.trainer.step, self.run._recorded
        curves = {name: float(figure) for name, figure in figures.items() if math.isfinite(figure)}
        if score is not None:
            self.tell("on_evaluation", step, score)
        for callback in list(self.callbacks):
            self._tell(callback, "on_curves", step, curves | recorded)
        self.run._recorded = {}
        return curves | recorded

    @contextlib.contextmanager
    def listening(self) -> Iterator[None]:
        """Announce the start and the end of what happens inside, and then raise the first error of a callback."""
        self.tell("on_start")
        outcome = "failed"
        try:
            yield
            outcome = "finished"
        except KeyboardInterrupt:
            outcome = "interrupted"
            raise
        finally:
            self.run.outcome = "failed" if self.failures else outcome
            for callback in self.everyone:
                self._tell(callback, "on_end")
        if self.failures:
            raise self.failures[0]

    def _tell(self, callback: Callback, event: str, *arguments: Any) -> None:
        try:
            getattr(callback, event)(self.run, *arguments)
            self.trainer.callback_state = _as_text(self.run.state)
            require(self.run.config == self.config, "run.config cannot be edited; change keys with --set or a schedule")
        except (Exception, SystemExit) as error:
            hook, kept = f"{type(callback).__name__}.{event}", f"No training is lost: {self.run.folder} resumes."
            if isinstance(error, InputError):
                error.args = (f"{hook}: {error}. {kept}",)
            else:
                error.add_note(f"The callback {hook} raised this. {kept}")
            self.callbacks = [each for each in self.callbacks if each is not callback]
            self.run.state, self.run.config = json.loads(self.trainer.callback_state), copy.deepcopy(self.config)
            self.failures.append(error)


def _as_text(state: dict[str, Any]) -> str:
    try:
        text = json.dumps(state)
    except (TypeError, ValueError) as error:
        raise InputError(f"run.state must hold only JSON's types ({error})") from None
    _check_keys(state)
    return text


def _check_keys(value: Any) -> None:
    """JSON turns any other key into a string, so a resume would give back another dict."""
    if isinstance(value, dict):
        for key in value:
            require(isinstance(key, str), f"the keys in run.state must be strings, not {short_repr(key)}")
        value = list(value.values())
    for item in value if isinstance(value, list | tuple) else ():
        _check_keys(item)
