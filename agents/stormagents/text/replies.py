"""Finding the move in a reply, however it is dressed. A reply that leaves a doubt names none."""

import functools
import re

from stormenv import State

_LONGEST = 4000
"""Only so many characters of a reply's end are read."""

_THOUGHTS = re.compile(r"\A.*</think(?:ing)?>|<think(?:ing)?>.*", re.DOTALL)
_LABEL = r"\b(?:answer|choice|action|move)\b[\"'*_ ]*(?::|=|>|is\b:?)\s*"
_DRESSING = " \t\"'`*_-.!>#[](){}"


def read_move(reply: str, state: State) -> int | None:
    """The legal action that a reply names: after its last "Answer:", else on its last or first line, else anywhere."""
    text, names = _THOUGHTS.sub("", reply.lower()).strip()[-_LONGEST:], state.game.action_names
    legal, lines = state.legal_actions(), [line for line in text.splitlines() if line.strip(_DRESSING)]
    for labels in (_LABEL.replace("|action|move", ""), _LABEL):
        for label in reversed([*re.finditer(labels, text)]):
            if not _is_a_name(text[label.start() :], names):
                answer = next((line for line in text[label.end() :].splitlines() if line.strip(_DRESSING)), "")
                return _named(answer, names, legal)
    bare = [line for line in (*lines[-1:], *lines[:1]) if _opening(line, names) is not None]
    return _named(bare[0] if bare else text, names, legal)


def _named(text: str, names: tuple[str, ...], legal: list[int]) -> int | None:
    if (opening := _opening(text, names)) is not None:
        return opening if opening in legal else None
    found = {_action(match) for match in _pattern(names).finditer(text)}.intersection(legal)
    found = found or {action for action in legal if names[action].partition(":")[2] == text.strip(_DRESSING) != ""}
    return found.pop() if len(found) == 1 else None


def _opening(line: str, names: tuple[str, ...]) -> int | None:
    """The action whose name is the whole line, or is followed only by a remark."""
    line = line.strip(_DRESSING)
    match = _pattern(names).match(line)
    is_set_off = match and re.match(
        r"[\"'`*]*(?:$|\s*\(|\s+[-\u2013\u2014]\s|[.:]\s|,? because\b)", line[match.end() :]
    )
    return _action(match) if match and is_set_off else None


def _is_a_name(text: str, names: tuple[str, ...]) -> bool:
    """Whether what looks like a label begins a name, as in a game that has `move:north`."""
    match = _pattern(names).match(text)
    return bool(match and ":" in names[_action(match)])


def _action(match: re.Match[str]) -> int:
    return int(str(match.lastgroup)[1:])


@functools.lru_cache(maxsize=8)
def _pattern(names: tuple[str, ...]) -> re.Pattern[str]:
    """Any name, the longest first, with spaces allowed in place of its colons and underscores."""

    def loose(name: str) -> str:
        return r"[ :_]{1,3}".join(map(re.escape, re.split("[:_]", name.lower()))).replace(r"\+", r"\+?")

    longest_first = sorted(range(len(names)), key=lambda action: -len(names[action]))
    choices = "|".join(f"(?P<a{action}>{loose(names[action])})" for action in longest_first)
    return re.compile(rf"(?<![a-z0-9])(?:{choices})(?![a-z0-9])")
