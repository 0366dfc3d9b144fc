"""The run loop: a trainer at work in its folder, with its files, its progress bar and stopping safely."""

import contextlib
import signal
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from stormagents.cluster import Cluster
from stormagents.console import outliving_readers, progress_bar
from stormagents.imports import hook_error
from stormagents.signals import on_stop_signals
from stormagents.training.callbacks import Callback, Callbacks
from stormagents.training.config import PolicyConfig
from stormagents.training.curves import Curves
from stormagents.training.devices import computing_on, seeded
from stormagents.training.learner import Diverged, Setup
from stormagents.training.resume import resumed_trainer, write_resume
from stormagents.training.run_folder import RunFolder, config_text
from stormagents.training.trainer import Trainer


class Stopped(KeyboardInterrupt):
    """A signal ended the run, after it was saved."""

    def __init__(self, message: str, signal_number: int) -> None:
        super().__init__(message)
        self.signal_number = signal_number


def run(
    setup: Setup,
    folder: RunFolder,
    cluster: Cluster,
    *,
    quiet: bool,
    callbacks: Sequence[Callback] = (),
) -> None:
    """Train until `total_steps`, from the folder's resume state if it has one."""
    config, talks = setup.config, cluster.leads and not quiet
    with contextlib.ExitStack() as stack:
        stack.enter_context(outliving_readers())
        stack.enter_context(computing_on(cluster.device(config.device), config.own_threads))
        if talks:
            print(f"Training {setup.game.id} in {folder.path}", file=sys.stderr)
        trainer, repeats = resumed_trainer(setup, folder, cluster)
        _check_saving(trainer)
        curves = None
        if cluster.leads:
            folder.write_config(config)
            if trainer.step < config.total_steps:
                folder.final.unlink(missing_ok=True)
            curves = stack.enter_context(contextlib.closing(Curves(folder, trainer.step, repeats)))
            curves.write_text("config", config_text(config))
        show = stack.enter_context(progress_bar(talks))
        signals = stack.enter_context(_signals_noted())
        listeners = Callbacks(callbacks, trainer, folder.path)
        stack.enter_context(listeners.listening())

        def agreed() -> list[bool]:
            """Whether any rank has had a signal, and whether a callback ends the run."""
            return (cluster.sum(np.array([len(signals), listeners.end_the_run])) > 0).tolist()

        is_ending = agreed()[1]
        while trainer.step < config.total_steps and not is_ending:
            try:
                figures = trainer.advance()
            except Diverged as error:
                advice = f"Nothing was saved from it, and {folder.path} still resumes. Try a lower learning rate."
                raise Diverged(f"training diverged at step {trainer.step:,}: {error}. {advice}") from None
            is_last = trainer.step >= config.total_steps
            score = None
            with _saving_on_failure(trainer, folder, listeners):
                if is_last or trainer.has_just_passed(config.evaluation.every or config.checkpoint_every):
                    score = _evaluate(trainer, folder, figures)
            figures = listeners.after_round(figures, score)
            if curves:
                curves.write(trainer.step, figures)
            stopping, is_ending = agreed()
            if is_last or stopping or is_ending or trainer.has_just_passed(config.checkpoint_every):
                _save(trainer, folder, listeners)
                is_ending = agreed()[1]
            status = f"{trainer.step:,} steps, {figures['time/steps_a_second']:,.0f} steps/s"
            show(status, trainer.step, config.total_steps)
            if talks and score is not None:
                print(f"{status}: {_results(figures)}", file=sys.stderr)
            if stopping and not (is_last or is_ending):
                message = f"Stopped and saved at step {trainer.step:,}. Continue with --resume {folder.path}"
                raise Stopped(message, signals[0] if signals else signal.SIGTERM)
        if cluster.leads and (trainer.step >= config.total_steps or not listeners.failures):
            trainer.learner.write_checkpoint(folder.final, trainer.step)


def _check_saving(trainer: Trainer) -> None:
    """Save and load a user's learner or network before the first step, so that what cannot work costs no training."""
    config = trainer.setup.config
    names = [config.algorithm, *([config.policy.kind] if isinstance(config, PolicyConfig) else [])]
    if users_code := " with ".join(name for name in names if ":" in name):
        with tempfile.TemporaryDirectory() as scratch, seeded(0, trainer.cluster.device(config.device)):
            try:
                trainer.learner.check_saving(Path(scratch, "checkpoint.safetensors"))
                write_resume(Path(scratch, "resume.safetensors"), trainer.learner.saved())
            except Exception as error:
                raise hook_error(f"before the first step, saving and loading {users_code}", error) from error


def _evaluate(trainer: Trainer, folder: RunFolder, figures: dict[str, float]) -> float | None:
    if not trainer.cluster.leads:
        return None
    curves, score = trainer.evaluate()
    figures |= curves
    if score >= trainer.best_score:
        trainer.learner.write_checkpoint(folder.best, trainer.step)
        trainer.best_score = score
    return score


def _results(figures: Mapping[str, float]) -> str:
    def against(prefix: str, style: str) -> str:
        chosen = {name.removeprefix(prefix): figure for name, figure in figures.items() if name.startswith(prefix)}
        return ", ".join(f"{figure:{style}} vs {name}" for name, figure in chosen.items())

    return against("eval/win_rate_vs_", ".1%") or against("eval/return_vs_", ".2f")


def _save(trainer: Trainer, folder: RunFolder, listeners: Callbacks) -> None:
    """The resume state goes last: a run killed before it repeats these steps, and writes the same files again."""
    if trainer.cluster.leads:
        trainer.learner.write_checkpoint(path := folder.checkpoint(trainer.step), trainer.step)
        listeners.tell("on_checkpoint", trainer.step, path)
    saved = trainer.saved()
    if trainer.cluster.leads:
        folder.write_summary(trainer.step, trainer.effort, trainer.inputs)
        write_resume(folder.resume, saved)
        if trainer.config.keep_checkpoints:
            folder.prune(trainer.config.keep_checkpoints, trainer.step)


@contextlib.contextmanager
def _saving_on_failure(trainer: Trainer, folder: RunFolder, listeners: Callbacks) -> Iterator[None]:
    """A user's code that raises between rounds costs no training. One rank of several cannot save alone."""
    try:
        yield
    except Exception as error:
        if trainer.cluster.size == 1 and not (isinstance(error, OSError) and error.errno):
            _save(trainer, folder, listeners)
        raise


@contextlib.contextmanager
def _signals_noted() -> Iterator[list[int]]:
    """Hold back each signal to stop until the round is over. A second Ctrl-C stops at once."""
    received: list[int] = []

    def note(number: int, frame: Any) -> None:
        if number == signal.SIGINT and number in received:
            raise KeyboardInterrupt
        received.append(number)

    with on_stop_signals(note):
        yield received
