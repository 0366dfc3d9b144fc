"""`chat:<model>`: a model behind an OpenAI-compatible address, which only the user's environment can give."""

import contextlib
import email.utils
import os
import random
import re
import symtable
import sys
import threading
import time
from collections.abc import Mapping
from importlib.machinery import PathFinder
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import parse_qsl, unquote, urlsplit

from stormagents.text.agent import CutOff, NoAnswer, TextAgent, TextSettings
from stormenv import Game
from stormenv.io import ANY_CASE, Document, InputError, between, need, require, short_repr, validate

ADDRESS, KEY = "OPENAI_BASE_URL", "OPENAI_API_KEY"

_SHORTEST_SECRET = 8
"""A shorter key is a stand-in, such as a local server takes, and may well be part of an honest reply."""

_LONGEST_PAUSE = 600
"""If a server asks for a pause of more seconds than this, the job stops, to be continued later."""

_SAMPLING = {"temperature", "max_tokens", "max_completion_tokens", "reasoning_effort"}

# Servers name the reason why a reply ended in many ways. Any that is neither of these kinds has cut the reply off.
_COMPLETE = re.compile(r"\A\Z|stop|eos|end_turn|complete", re.IGNORECASE)
_FAILED = re.compile(r"error|abort|resource", re.IGNORECASE)


class ChatSettings(TextSettings):
    concurrency: Annotated[int, between(1, 1024)] = 8
    transcript: str | None = None
    temperature: Annotated[float, between(0.0, 10.0)] | None = None
    max_tokens: Annotated[int, between(1, 10**7)] | None = None
    max_completion_tokens: Annotated[int, between(1, 10**7)] | None = None
    reasoning_effort: Annotated[str, ANY_CASE] | None = None
    timeout: Annotated[float, between(0.001, 86_400.0)] = 120.0
    resends: Annotated[int, between(0, 100)] = 6


def chat_agent(words: str, game: Game, seed: int) -> TextAgent:
    """Make the agent of a spec. `words` is the model's name, followed by any `,key=value`."""
    model, *pairs = (word.strip() for word in words.split(","))
    require(model, "chat takes a model's name, as in chat:my-model")
    given: dict[str, str] = {}
    for key, equals, value in (map(str.strip, pair.partition("=")) for pair in pairs):
        require(equals and key not in given, f"chat takes each setting once, as key=value, not {short_repr(key)}")
        given[key] = value
    settings = validate(ChatSettings, Document(given, {(): f"chat:{model}"}))
    sampling = settings.model_dump(include=_SAMPLING, exclude_none=True)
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


class _RequestFailed(Exception):
    """`status` is HTTP's, or None if there is none."""

    def __init__(self, message: str, status: Any = None, headers: Mapping[str, str] | None = None) -> None:
        super().__init__(message)
        code = int(status) if str(status).isdecimal() else 500
        self.may_pass = code in (408, 409, 429) or code >= 500
        self.retry_after = _seconds((headers or {}).get("retry-after", ""))


def _seconds(retry_after: str) -> float:
    """The pause that a Retry-After header asks for, as a number of seconds or as a date."""
    with contextlib.suppress(ValueError):
        return float(retry_after)
    date = email.utils.parsedate_tz(retry_after)
    return email.utils.mktime_tz(date) - time.time() if date else 0.0


class _Chat:
    """A function from a prompt to a reply. It resends by itself, since the client overlooks errors under status 200."""

    def __init__(self, address: str, model: str, sampling: dict[str, Any], settings: ChatSettings) -> None:
        self.openai, key, parts = need("openai", "chat"), os.environ.get(KEY, "").strip(), urlsplit(address)
        query = dict(parse_qsl(parts.query, keep_blank_values=True))
        self.client = self.openai.OpenAI(
            base_url=parts._replace(query="", fragment="").geturl(),
            default_query=query,
            api_key=key or "none",
            timeout=settings.timeout,
            max_retries=0,
        )
        self.model, self.sampling, self.resends = model, sampling, settings.resends
        secrets = [key, parts.password or "", *re.findall(r"(?i)(?:key|token|secret|sig|code)=([^&]+)", parts.query)]
        self.secrets = [form for each in secrets if len(each) >= _SHORTEST_SECRET for form in (each, unquote(each))]

    def __call__(self, prompt: str, stopping: threading.Event) -> str:
        resent = 0
        while True:
            try:
                return self._redacted(self._request(prompt))
            except _RequestFailed as failure:
                message = self._redacted(str(failure))[:1000]
                pause = max(min(2.0**resent, 30) * random.uniform(0.25, 0.5), failure.retry_after)
                if not failure.may_pass or resent == self.resends:
                    raise NoAnswer(message) from None
            if pause > _LONGEST_PAUSE:
                raise NoAnswer(f"{message}\nThe server asks for a pause of {pause / 60:.0f} minutes.")
            if stopping.wait(pause):
                raise NoAnswer(message)
            resent += 1

    def _request(self, prompt: str) -> str:
        try:
            response = self.client.chat.completions.with_raw_response.create(
                model=self.model, messages=[{"role": "user", "content": prompt}], extra_body=self.sampling
            ).http_response
        except self.openai.APIStatusError as error:
            message = f"{type(error).__name__} (status {error.status_code}): {error.body}"
            raise _RequestFailed(message, error.status_code, error.response.headers) from None
        except self.openai.OpenAIError as error:
            raise _RequestFailed(f"{type(error).__name__}: {error}") from None
        try:
            return _text_of(response.json(), response.headers)
        except (ValueError, LookupError, TypeError, AttributeError):
            raise NoAnswer(f"the server's answer is not a chat completion; check {ADDRESS}") from None

    def _redacted(self, text: str) -> str:
        """Hide the keys, which some servers repeat in what they send back."""
        for secret in self.secrets:
            text = text.replace(secret, "[key]")
        return text


def _text_of(completion: dict[str, Any], headers: Mapping[str, str]) -> str:
    """The text of a finished reply, without its reasoning."""
    choice = completion if completion.get("error") else completion["choices"][0]
    error, reason = choice.get("error"), choice.get("finish_reason") or ""
    if error or _FAILED.search(reason):
        status = error.get("code") if isinstance(error, dict) else None
        raise _RequestFailed(f"the server did not finish its reply: {error or reason}", status, headers)
    if not _COMPLETE.search(reason):
        advice = "; raise max_tokens or max_completion_tokens" if "length" in reason else ""
        raise CutOff(f"cut off (finish_reason {short_repr(reason)}){advice}")
    content = choice["message"].get("content") or ""
    return content if isinstance(content, str) else "".join(part["text"] for part in content if part["type"] == "text")
