"""A trainer at work in its folder: the loop, its files, its progress bar and stopping safely."""

import contextlib
import signal
import threading
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from stormagents.cluster import Cluster
from stormagents.training.curves import Curves
from stormagents.training.devices import computing_on
from stormagents.training.learner import Diverged, Setup
from stormagents.training.progress import ProgressBar
from stormagents.training.resume import read_resume, write_resume
from stormagents.training.run_folder import RunFolder, config_text
from stormagents.training.trainer import Trainer
from stormenv.io import InputError

Watcher = Callable[[int, float], None]
"""Told the step and the score of each evaluation. It may raise to end the run."""


class Stopped(KeyboardInterrupt):
    """Ctrl-C or SIGTERM ended the run, after it was saved."""

    def __init__(self, message: str, signal_number: int) -> None:
        super().__init__(message)
        self.signal_number = signal_number


def run(setup: Setup, folder: RunFolder, cluster: Cluster, *, quiet: bool, watcher: Watcher | None = None) -> None:
    """Train until `total_steps`, from the folder's resume state if it has one."""
    config = setup.config
    with contextlib.ExitStack() as stack:
        stack.enter_context(computing_on(cluster.device(config.device), config.own_threads))
        trainer = Trainer(setup, cluster)
        _restore(trainer, folder)
        curves = None
        if cluster.leads:
            folder.write_config(config)
            if trainer.step < config.total_steps:
                folder.final.unlink(missing_ok=True)
            curves = stack.enter_context(contextlib.closing(Curves(folder)))
            curves.write_text("config", config_text(config), max(trainer.step, curves.last_step))
        bar = stack.enter_context(ProgressBar(trainer.step, config.total_steps, quiet or not cluster.leads))
        signals = stack.enter_context(_signals_noted())

        while trainer.step < config.total_steps:
            try:
                figures = trainer.advance()
            except Diverged as error:
                advice = f"Nothing was saved from it, and {folder.path} still resumes. Try a lower learning rate."
                raise Diverged(f"training diverged at step {trainer.step:,}: {error}. {advice}") from None
            is_last = trainer.step >= config.total_steps
            stopping = cluster.sum(np.array([len(signals)])).item() > 0
            score = None
            if is_last or trainer.has_just_passed(config.evaluation.every or config.checkpoint_every):
                score = _evaluate(trainer, folder, figures)
            if curves:
                curves.write(trainer.step, figures)
            if is_last or stopping or trainer.has_just_passed(config.checkpoint_every):
                _save(trainer, folder)
            bar.show(trainer.step, figures)
            if watcher and score is not None:
                watcher(trainer.step, score)
            if stopping and not is_last:
                message = f"Stopped and saved at step {trainer.step:,}. Continue with --resume {folder.path}"
                raise Stopped(message, signals[0] if signals else signal.SIGTERM)
        if cluster.leads:
            trainer.learner.write_checkpoint(folder.final, trainer.step)


def _restore(trainer: Trainer, folder: RunFolder) -> None:
    """The leader reads the file for all, so the other machines need no shared disk."""
    cluster = trainer.cluster
    saved = cluster.gather(read_resume(folder.resume) if cluster.leads and folder.resume.exists() else None)[0]
    if saved is None:
        return
    try:
        trainer.restore(saved)
    except (KeyError, IndexError, TypeError, ValueError, RuntimeError) as error:
        raise InputError(f"{folder.resume} does not fit this config: {error}") from None


def _evaluate(trainer: Trainer, folder: RunFolder, figures: dict[str, float]) -> float | None:
    if not trainer.cluster.leads:
        return None
    curves, score = trainer.evaluate()
    figures |= curves
    if score >= trainer.best_score:
        trainer.best_score = score
        trainer.learner.write_checkpoint(folder.best, trainer.step)
    return score


def _save(trainer: Trainer, folder: RunFolder) -> None:
    """The resume state goes last: a run killed before it repeats these steps, and writes the same files again."""
    saved = trainer.saved()
    if trainer.cluster.leads:
        trainer.learner.write_checkpoint(folder.checkpoint(trainer.step), trainer.step)
        write_resume(folder.resume, saved)
        if trainer.config.keep_checkpoints:
            folder.prune(trainer.config.keep_checkpoints)


@contextlib.contextmanager
def _signals_noted() -> Iterator[list[int]]:
    """Hold back a first Ctrl-C, and SIGTERM, until the rollout is over. A second Ctrl-C stops at once."""
    received: list[int] = []

    def note(number: int, frame: Any) -> None:
        if number == signal.SIGINT and number in received:
            raise KeyboardInterrupt
        received.append(number)

    handled = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
    before = {number: signal.signal(number, note) for number in handled}
    try:
        yield received
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
