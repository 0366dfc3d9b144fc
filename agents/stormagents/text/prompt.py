"""What a language model is told. Its wording and the reading of replies change only with PROMPT_VERSION."""

import json
from collections.abc import Sequence

from stormagents.text.story import guide_of
from stormenv import Game, State
from stormenv.core.options import changed_options

PROMPT_VERSION = 2

_HOW_TO_ANSWER = 'Choose one legal move. End your reply with the line "Answer: " and that move\'s name.'


def rules_of(game: Game) -> str:
    """What a person who plays is told, with the options that are numbers or have been changed."""
    guide, changed = guide_of(game), changed_options(game.options)
    options = {key: value for key, value in game.options_dict().items() if type(value) is int or key in changed}
    listed = ", ".join(f"{key} {json.dumps(value)}" for key, value in options.items())
    return "\n".join(
        filter(None, [guide.summary, *(f"- {point}" for point in guide.how_to_play), f"Options: {listed}"])
    )


def prompt_for(state: State, rules: str, recent: Sequence[str]) -> str:
    """The rules come first, so that a server can cache what all prompts share."""
    parts = [
        f"You are playing {state.game.name}.\n\nRules:\n{rules}",
        "\n".join(["Recent moves, oldest first:", *recent]) if recent else "",
        f"You are player {state.to_move}. The position:\n{state.describe(state.to_move)}",
        "\n".join(["Legal moves, each with its meaning:", *_legal_moves(state)]),
        _HOW_TO_ANSWER,
    ]
    return "\n\n".join(filter(None, parts))


def prompt_again(prompt: str, state: State) -> str:
    names = ", ".join(state.game.action_names[action] for action in state.legal_actions())
    return f"{prompt}\n\nYour last reply did not name exactly one legal move. Reply with one of these alone: {names}"


def _legal_moves(state: State) -> list[str]:
    """The first of each kind also says what that kind of move does, where the game does not say what each would do."""
    lines, explained = [], None
    for action in state.legal_actions():
        name, block = state.game.action_names[action], state.game.actions.span_of(action).block
        more = guide_of(state.game).effect(state, name) or ("" if block is explained else block.description)
        lines.append(f"- {name} ({' '.join(filter(None, [state.tell(action, state.to_move), more]))})")
        explained = block
    return lines
