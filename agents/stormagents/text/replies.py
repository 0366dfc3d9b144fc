"""Finding the move that a reply chose. A reply that only mentions a move, or leaves a doubt, chose none."""

import functools
import re

from stormenv import State

_LONGEST = 4000
"""Only so many characters at the end of a reply are read."""

_THOUGHTS = re.compile(r"\A.*</think(?:ing)?>|<think(?:ing)?>.*", re.DOTALL)
_MARKUP = " \t\r\n\"'`*_-.!>#$[](){}"

_SENTENCE = r"(?:^|(?<=[.!{;])|(?<=,)(?=\s*\"))[^\w\n]*(?:(?:so|thus|therefore),? )?"
"""The start of a sentence or of a key in JSON, so that "the worst move is" and "if not, I will" introduce nothing."""
_LABELS = [
    re.compile(rf"{_SENTENCE}(?:(?:my|the|final|best|chosen)[ _])*(?:{words})\b[\"'*_ ]*(?::|=|>|is\b:?)", re.MULTILINE)
    for words in ("answer", "choice|action|move")
]
_DECLARATION = re.compile(rf"{_SENTENCE}i(?:(?:'ll| will)? (?:choose|pick|play|select|go with)|'ll| will)\b:?")

_SET_OFF = re.compile(r"[\"'`*_\])}$]* *(?:$|\n|\(|</|[-\u2013\u2014] |[.:!](?:\s|$|[\"'`*])|,\s*\"|,? because\b)")
_RETRACTION = re.compile(r"\W*(?:no|not|never|or|wait|actually|wrong|bad|mistake|would)\b")


def read_move(reply: str, state: State) -> int | None:
    """The legal action after a reply's last "Answer:", or else the one with which it plainly ends."""
    text = _THOUGHTS.sub("", reply.lower()).replace("\u2019", "'").strip()[-_LONGEST:]
    if (action := _alone(text, state)) is not None:
        return action
    for label in _LABELS:
        if labels := list(label.finditer(text)):
            return _answer(text[labels[-1].end() :], state)
    *earlier, last = [line for line in text.splitlines() if line.strip(_MARKUP)] or [""]
    if declarations := list(_DECLARATION.finditer(last)):
        return _alone(last[declarations[-1].end() :], state)
    ends_a_list = earlier and (earlier[-1].rstrip(_MARKUP).endswith(":") or _opens_with_a_name(earlier[-1], state))
    return None if ends_a_list else _alone(last, state)


def _alone(text: str, state: State) -> int | None:
    """The legal action whose name is the whole text."""
    match = _pattern(state.game.action_names).fullmatch(text.strip(_MARKUP))
    return _action(match) if match and _action(match) in state.legal_actions() else None


def _opens_with_a_name(line: str, state: State) -> bool:
    return bool(_pattern(state.game.action_names).match(line.lstrip(_MARKUP)))


def _answer(text: str, state: State) -> int | None:
    """The legal action that opens the text, unless what follows takes it back or offers another."""
    text, legal, names = text.lstrip(_MARKUP), state.legal_actions(), state.game.action_names
    if not (match := _pattern(names).match(text)):
        endings = [action for action in legal if names[action].partition(":")[2] == text.strip(_MARKUP) != ""]
        return endings[0] if len(endings) == 1 else None
    action, remark = _action(match), text[match.end() :]
    rivals = [
        other
        for other in _pattern(names).finditer(remark)
        if _action(other) in legal and _action(other) != action and not remark[: other.start()].endswith("than ")
    ]
    is_clear = _SET_OFF.match(remark) and not _RETRACTION.match(remark) and not rivals
    return action if is_clear and action in legal else None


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
