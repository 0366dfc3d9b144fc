"""Scripted positions and dice for rule tests."""

import stormenv


def play(state, *moves):
    """Apply named moves in order, passing through any forced node that is not the next one named."""
    for move in moves:
        while move not in offered(state) and len(offered(state)) == 1:
            state.apply(offered(state)[0])
        state.apply(move)
    return state


def offered(state):
    """The names of the node's actions or outcomes."""
    if state.to_move == stormenv.CHANCE:
        return [state.game.outcome_names[outcome] for outcome, _ in state.chance_outcomes()]
    return [state.game.action_names[action] for action in state.legal_actions()]


def edited(state, **fields):
    """A copy with these fields of `to_dict` replaced."""
    return state.game.from_dict(state.to_dict() | fields)


def value_features(states, encoding):
    """Each feature of a value encoding by its name, as an array of positions by seats."""
    from stormagents.nets.value_inputs import ValueInputs

    inputs = ValueInputs(states.game, encoding)
    return dict(zip(inputs.encoding.layout.names, inputs(states).features.transpose(2, 0, 1), strict=False))
