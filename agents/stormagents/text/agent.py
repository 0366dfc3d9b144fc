"""A function from a prompt to a reply, as an agent."""

import hashlib
import json
import threading
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from typing import Annotated, Any, Literal

import numpy as np

import stormenv
from stormagents.agent import Agent, KeyedAgent
from stormagents.text.prompt import PROMPT_VERSION, prompt_again, prompt_for, rules_of
from stormagents.text.replies import read_move
from stormagents.text.transcript import Transcript
from stormenv import Game, State, StateArray
from stormenv.core.game import require_game
from stormenv.io import ANY_CASE, Document, PathLike, Settings, between, require_type, short_repr, validate
from stormenv.jit import Array

COUNTS = ("decisions", "replies", "unreadable_replies", "reused_replies", "random_moves")


class NoAnswer(OSError):
    """The model failed, or named no move where it had to."""


class Asking(Settings):
    retries: Annotated[int, between(0, 100)] = 2
    on_failure: Annotated[Literal["random", "stop"], ANY_CASE] = "random"
    recent_moves: Annotated[int, between(0, 10_000)] = 20
    concurrency: Annotated[int, between(1, 1024)] = 1


def from_text(
    model: Callable[[str], str],
    game: Game | str,
    seed: int = 0,
    *,
    name: str = "text",
    retries: int = 2,
    on_failure: Literal["random", "stop"] = "random",
    recent_moves: int = 20,
    concurrency: int = 1,
    transcript: PathLike | None = None,
    rules: str | None = None,
) -> Agent:
    """The agent that plays the move which `model(prompt)` names.

    After `retries` more replies that name no legal move, it plays a random one and counts that, or else stops.
    `concurrency` threads call `model`, each for another game. `transcript` is a file that keeps every reply, and from
    which an agent of the same `name` takes them again. `rules` replaces the game's own summary in the prompt.
    """
    require_type(model, Callable, "a function from a prompt to a reply")
    require_type(rules, str | None, "the rules as text")
    game = stormenv.load(game) if isinstance(game, str) else game
    require_game(game)
    chosen = {"retries": retries, "on_failure": on_failure, "recent_moves": recent_moves, "concurrency": concurrency}
    return TextAgent(model, game, seed, {"name": name}, validate(Asking, Document(chosen)), transcript, rules)


class TextAgent(KeyedAgent):
    """`identity` has its name, and whatever else tells its replies from another model's."""

    def __init__(
        self,
        model: Callable[[str], str],
        game: Game,
        seed: int,
        identity: Mapping[str, Any],
        asking: Asking,
        transcript: PathLike | None,
        rules: str | None = None,
    ) -> None:
        super().__init__(game, seed)
        self.model, self.identity, self.asking, self.rules = model, identity, asking, rules
        self.name = identity["name"]
        self.transcript = None if transcript is None else Transcript(transcript)
        self.counts: Counter[str] = Counter()

    def about(self) -> dict[str, Any]:
        return {
            **self.identity,
            "prompt_version": PROMPT_VERSION,
            **self.asking.model_dump(include={"retries", "on_failure", "recent_moves"}),
            **({} if self.rules is None else {"rules": self.rules}),
            "transcript": self.transcript and str(self.transcript.path),
            **{name: self.counts[name] for name in COUNTS},
        }

    def decide(self, states: StateArray, keys: Array, recent: Sequence[Sequence[str]] | None = None) -> Array:
        """`recent` has each game's latest moves in words, where the caller knows them."""
        rules, stopping = self.rules or rules_of(states.game), threading.Event()
        jobs = [
            (state, prompt_for(state, rules, moves), key, stopping)
            for state, moves, key in zip(states, recent or [()] * len(states), keys.tolist(), strict=True)
        ]
        if self.asking.concurrency == 1:
            choices = [self._choose(*job) for job in jobs]
        else:
            with ThreadPoolExecutor(self.asking.concurrency) as pool:  # it waits for replies that are on their way
                try:
                    futures = [pool.submit(self._choose, *job) for job in jobs]
                    wait(futures, return_when=FIRST_EXCEPTION)
                finally:
                    stopping.set()
            choices = [future.result() for future in futures]
        for _, counts in choices:
            self.counts += counts
        return np.array([action for action, _ in choices], np.int64)

    def _choose(self, state: State, prompt: str, key: int, stopping: threading.Event) -> tuple[int, Counter[str]]:
        counts = Counter(decisions=1)
        for attempt in range(1 + self.asking.retries):
            if stopping.is_set():
                return -1, counts
            reply = self._reply(prompt_again(prompt, state) if attempt else prompt, state, key, attempt, counts)
            if (action := read_move(reply, state)) is not None:
                return action, counts
            counts["unreadable_replies"] += 1
        if self.asking.on_failure == "stop":
            raise NoAnswer(f"{self.name} named no legal move. Its last reply was {short_repr(reply)}")
        counts["random_moves"] += 1
        return int(np.random.default_rng(key % 2**63).choice(state.legal_actions())), counts

    def _reply(self, prompt: str, state: State, key: int, attempt: int, counts: Counter[str]) -> str:
        """The decision's key is part of the question, so a model that samples is asked anew in each game."""
        question = hashlib.sha256(json.dumps([self.identity, prompt, key, attempt]).encode()).hexdigest()[:32]
        counts["replies"] += 1
        if self.transcript and question in self.transcript.replies:
            counts["reused_replies"] += 1
            return self.transcript.replies[question]
        try:
            reply = self.model(prompt)
            require_type(reply, str | None, "a reply as text")
        except Exception as error:
            cause = error if isinstance(error, NoAnswer) else f"{type(error).__name__}: {error}"
            kept = f"\nIts replies so far are in {self.transcript.path}, and will be reused." if self.transcript else ""
            raise NoAnswer(f"{self.name} failed: {cause}{kept}") from error
        if self.transcript:
            move = read_move(reply or "", state)
            facts = {"agent": self.name, "seat": state.to_move, "attempt": attempt, "prompt": prompt}
            self.transcript.add(question, reply or "", **facts, move=move if move is None else state.move_names[move])
        return reply or ""
