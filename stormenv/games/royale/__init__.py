"""royale: the last player with HP wins."""

from stormenv.core.contract import Definition
from stormenv.games.royale import actions, features, health, observation, options, state, text, turn

DEFINITION = Definition(
    name="royale",
    options=options.RoyaleOptions,
    rules=options.RULES,
    write_rules=options.write_rules,
    state=state.STATE,
    check=state.check,
    actions=actions.Act,
    outcomes=actions.Outcome,
    features=features.Feature,
    axes=lambda options: features.AXES,
    start=turn.start,
    legal_actions=turn.legal_actions,
    chance_outcomes=turn.chance_outcomes,
    apply_action=turn.apply_action,
    apply_outcome=turn.apply_outcome,
    final_return=health.final_return,
    is_out=health.is_out,
    observe=observation.observe,
    potential=health.potential,
    describe=text.describe,
    tell=text.tell,
    ending=text.ending,
    draw=f"{__name__}.drawing:draw",
)
