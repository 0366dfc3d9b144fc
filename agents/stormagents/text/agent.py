"""A function from a prompt to a reply, as an agent."""

import contextlib
import hashlib
import itertools
import json
import threading
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from typing import Annotated, Any, Literal

import numpy as np

import stormenv
from stormagents.agent import Agent
from stormagents.text.narrator import Narrated
from stormagents.text.prompt import PROMPT_VERSION, prompt_again, prompt_for, rules_of
from stormagents.text.replies import read_move
from stormagents.text.transcript import Transcript
from stormenv import Batch, Game, State, StateArray
from stormenv.core.game import require_game
from stormenv.io import ANY_CASE, Document, PathLike, Settings, between, require_type, short_repr, validate
from stormenv.jit import Array

COUNTS = ("decisions", "replies", "unreadable_replies", "reused_replies", "random_moves")


class NoAnswer(OSError):
    """The model failed, or chose no move where it had to."""


class CutOff(Exception):
    """The model did not finish its reply, which therefore chose no move."""


class TextSettings(Settings):
    retries: Annotated[int, between(0, 100)] = 2
    on_failure: Annotated[Literal["stop", "random"], ANY_CASE] = "stop"
    reuse: Annotated[Literal["interrupted", "all", "none"], ANY_CASE] = "interrupted"
    recent_moves: Annotated[int, between(0, 10_000)] = 20
    concurrency: Annotated[int, between(1, 1024)] = 1


def from_text(
    model: Callable[[str], str],
    game: Game | str,
    seed: int = 0,
    *,
    name: str = "text",
    retries: int = 2,
    on_failure: Literal["stop", "random"] = "stop",
    recent_moves: int = 20,
    concurrency: int = 1,
    transcript: PathLike | None = None,
    reuse: Literal["interrupted", "all", "none"] = "interrupted",
    rules: str | None = None,
) -> Agent:
    """Make an agent that plays the move which `model(prompt)` chooses.

    After a reply that chooses no legal move, the model is asked again up to `retries` times. Then the job stops, unless
    `on_failure` is "random". `concurrency` threads call `model`, each for another game. `transcript` is a file that
    keeps every reply, and `reuse` says which of its replies an agent of the same `name` takes without asking. `rules`
    replaces the game's own summary in the prompt.
    """
    require_type(model, Callable, "a function from a prompt to a reply")
    require_type(rules, str | None, "the rules as text")
    game = stormenv.load(game) if isinstance(game, str) else game
    require_game(game)
    given = {"retries": retries, "on_failure": on_failure, "recent_moves": recent_moves, "concurrency": concurrency}
    settings = validate(TextSettings, Document(given | {"reuse": reuse}))
    return TextAgent(lambda prompt, _: model(prompt), game, seed, {"name": name}, settings, transcript, rules)


class TextAgent(Agent):
    """A language model as an agent.

    `model` is given a prompt, and an event that is set once its reply is no longer wanted. `identity` holds the agent's
    name, and whatever else tells its replies from another model's.
    """

    is_remote = True

    def __init__(
        self,
        model: Callable[[str, threading.Event], str],
        game: Game,
        seed: int,
        identity: Mapping[str, Any],
        settings: TextSettings,
        transcript: PathLike | None,
        rules: str | None = None,
    ) -> None:
        super().__init__(game, seed)
        self.model, self.identity, self.settings, self.rules = model, identity, settings, rules
        self.name = identity["name"]
        self.transcript = None if transcript is None else Transcript(transcript)
        self.counts: Counter[str] = Counter()
        self._in_job = False
        self._asked: set[str] = set()

    @contextlib.contextmanager
    def job(self) -> Iterator[None]:
        """Span one evaluation or other job. If that ends well, no later job takes its replies."""
        self.counts.clear()
        self._asked.clear()
        if self.transcript:
            self.transcript.read()
        self._in_job = True
        try:
            yield
        finally:
            self._in_job = False
        if self.transcript:
            self.transcript.spend(self._asked)

    def about(self) -> dict[str, Any]:
        return {
            **self.identity,
            "prompt_version": PROMPT_VERSION,
            **self.settings.model_dump(include={"retries", "on_failure", "recent_moves"}),
            **({} if self.rules is None else {"rules": self.rules}),
            "transcript": self.transcript and str(self.transcript.path),
            **{name: self.counts[name] for name in COUNTS},
        }

    def for_games(self, batch: Batch) -> Agent:
        return Narrated(self, batch) if self.settings.recent_moves else self

    def decide(self, states: StateArray, keys: Array, recent: Sequence[Sequence[str]] | None = None) -> Array:
        """Ask for a move in each state. `recent` has each game's latest moves in words, if the caller knows them."""
        rules, stopping = self.rules or rules_of(states.game), threading.Event()
        jobs = [
            (state, prompt_for(state, rules, moves), key, stopping)
            for state, moves, key in zip(states, recent or [()] * len(states), keys.tolist(), strict=True)
        ]
        if self.settings.concurrency == 1:
            choices = [self._choose(*job) for job in jobs]
        else:
            with ThreadPoolExecutor(self.settings.concurrency) as pool:  # it waits for replies that are on their way
                try:
                    futures = [pool.submit(self._choose, *job) for job in jobs]
                    for future in wait(futures, return_when=FIRST_EXCEPTION).done:
                        future.result()
                finally:
                    stopping.set()
            choices = [future.result() for future in futures]
        for _, counts in choices:
            self.counts += counts
        return np.array([action for action, _ in choices], np.int64)

    def _choose(self, state: State, prompt: str, key: int, stopping: threading.Event) -> tuple[int, Counter[str]]:
        counts, questions = Counter(decisions=1), []
        for attempt in range(1 + self.settings.retries):
            if stopping.is_set():
                return -1, counts
            asked = prompt_again(prompt, state) if attempt else prompt
            questions.append(question := self._question(asked, key, attempt))
            stored, cut_off = self._stored_reply(question), None
            try:
                reply = self._ask(asked, stopping) if stored is None else stored
            except CutOff as error:
                reply, cut_off = "", str(error)
            action = read_move(reply, state)
            counts.update(replies=1, reused_replies=int(stored is not None), unreadable_replies=int(action is None))
            if self.transcript and stored is None:
                facts = {"agent": self.name, "in_job": self._in_job, "seat": state.to_move, "attempt": attempt}
                move = None if action is None else state.move_names[action]
                self.transcript.add(question, reply, **facts, prompt=asked, move=move, cut_off=cut_off)
            if action is not None:
                return action, counts
        if self.settings.on_failure == "random":
            counts["random_moves"] += 1
            return int(np.random.default_rng(key % 2**63).choice(state.legal_actions())), counts
        if self.transcript:  # or else the resumed job would take these replies, and stop here again
            self.transcript.spend(questions)
        raise self._failure(
            f"chose no legal move in {len(questions)} replies. The last was {cut_off or short_repr(reply)}.\n"
            "Allow it more `retries`, or have a random move played and counted with on_failure=random."
        )

    def _question(self, prompt: str, key: int, attempt: int) -> str:
        """The key of a reply in the transcript. A job that meets one decision twice asks twice, under two keys."""
        digest = hashlib.sha256(json.dumps([self.identity, prompt, key, attempt]).encode()).hexdigest()[:32]
        spellings = (f"{digest}-{count}" if count else digest for count in itertools.count())
        self._asked.add(question := next(each for each in spellings if each not in self._asked))
        return question

    def _stored_reply(self, question: str) -> str | None:
        if self.transcript is None or self.settings.reuse == "none":
            return None
        is_reusable = self.settings.reuse == "all" or (self._in_job and question in self.transcript.pending)
        return self.transcript.replies.get(question) if is_reusable else None

    def _ask(self, prompt: str, stopping: threading.Event) -> str:
        try:
            reply = self.model(prompt, stopping)
            require_type(reply, str | None, "a reply as text")
        except CutOff:
            raise
        except Exception as error:
            cause = error if isinstance(error, NoAnswer) else f"{type(error).__name__}: {error}"
            raise self._failure(f"failed: {cause}") from error
        return reply or ""

    def _failure(self, what: str) -> NoAnswer:
        if self.transcript and self._in_job:
            what += f"\nIts replies so far are in {self.transcript.path}, from which the same command continues."
        return NoAnswer(f"{self.name} {what}")
