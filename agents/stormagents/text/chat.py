"""`chat:<model>`: a model behind an OpenAI-compatible address, which only the user's environment can give."""

import os
import re
import symtable
import sys
from importlib.machinery import PathFinder
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import urlsplit

from stormagents.text.agent import Asking, NoAnswer, TextAgent
from stormenv import Game
from stormenv.io import Document, InputError, between, need, require, short_repr, validate

ADDRESS, KEY = "OPENAI_BASE_URL", "OPENAI_API_KEY"

_SHORTEST_SECRET = 8
"""A shorter key is a stand-in, such as a local server takes, and may well be part of an honest reply."""


class Chatting(Asking):
    concurrency: Annotated[int, between(1, 1024)] = 8
    transcript: str | None = None
    temperature: Annotated[float, between(0.0, 10.0)] | None = None
    max_tokens: Annotated[int, between(1, 10**7)] | None = None
    timeout: Annotated[float, between(0.001, 86_400.0)] = 120.0
    resends: Annotated[int, between(0, 100)] = 6


def chat_agent(words: str, game: Game, seed: int) -> TextAgent:
    """`words` is the model's name, and then any `,key=value`."""
    model, *pairs = (word.strip() for word in words.split(","))
    require(model, "chat takes a model's name, as in chat:my-model")
    given: dict[str, str] = {}
    for key, equals, value in (map(str.strip, pair.partition("=")) for pair in pairs):
        require(equals and key not in given, f"chat takes each setting once, as key=value, not {short_repr(key)}")
        given[key] = value
    settings = validate(Chatting, Document(given, {(): f"chat:{model}"}))
    sampling = settings.model_dump(include={"temperature", "max_tokens"}, exclude_none=True)
    address = os.environ.get(ADDRESS, "").strip()
    identity = {"name": f"chat-v0:{model}", "address": _without_secrets(address), **sampling}
    transcript = settings.transcript or f"transcripts/{re.sub(r'[^a-z0-9.]+', '-', model.lower())[-100:]}.jsonl"
    return TextAgent(_Chat(address, model, sampling, settings), game, seed, identity, settings, transcript)


def is_users_function(spec: str) -> bool:
    """Whether the spec is a `module:function` whose module happens to be called chat. That is read, and not run."""
    module, _, name = spec.partition(":")
    found = PathFinder.find_spec(module, [*sys.path, str(Path.cwd())])
    if not (found and found.origin):
        return False
    try:
        source = Path(found.origin).read_text("utf-8-sig", "replace")
        return name in symtable.symtable(source, found.origin, "exec").get_identifiers()
    except (SyntaxError, ValueError):
        return False


def _without_secrets(address: str) -> str:
    advice = f"chat has no default address: set {ADDRESS} to your server's, such as http://localhost:8000/v1"
    try:
        parts = urlsplit(address)
        require(parts.scheme in ("http", "https") and parts.hostname and parts.port != 0, advice)
    except ValueError:
        raise InputError(advice) from None
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path.rstrip('/')}"


class _Chat:
    """The client waits and sends again after a rate limit, a timeout or a server's error."""

    def __init__(self, address: str, model: str, sampling: dict[str, Any], settings: Chatting) -> None:
        self.openai, key = need("openai", "chat"), os.environ.get(KEY, "").strip()
        self.client = self.openai.OpenAI(
            base_url=address, api_key=key or "none", timeout=settings.timeout, max_retries=settings.resends
        )
        self.request = {"model": model, **sampling}
        self.secrets = [each for each in (key, urlsplit(address).password or "") if len(each) >= _SHORTEST_SECRET]

    def __call__(self, prompt: str) -> str:
        try:
            answer = self.client.chat.completions.create(messages=[{"role": "user", "content": prompt}], **self.request)
        except self.openai.OpenAIError as error:
            raise NoAnswer(self._redacted(f"{type(error).__name__}: {error}")[:1000]) from None
        if not getattr(answer, "choices", None):
            raise NoAnswer(f"the server's answer is not a chat completion; check {ADDRESS}")
        return self._redacted(answer.choices[0].message.content or "")

    def _redacted(self, text: str) -> str:
        """Some servers repeat the key in what they send back."""
        for secret in self.secrets:
            text = text.replace(secret, "[key]")
        return text
