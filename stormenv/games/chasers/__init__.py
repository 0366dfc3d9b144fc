"""chasers: a team follows a storm and gathers data."""

from stormenv.core.contract import Definition
from stormenv.games.chasers import actions, forecast, observation, options, state, text, turn, validity

DEFINITION = Definition(
    name="chasers",
    cooperative=True,
    options=options.ChasersOptions,
    rules=options.RULES,
    write_rules=options.write_rules,
    state=state.STATE,
    check=validity.check,
    actions=actions.Act,
    outcomes=actions.Outcome,
    features=observation.Feature,
    axes=observation.axes,
    start=turn.start,
    legal_actions=turn.legal_actions,
    chance_outcomes=turn.chance_outcomes,
    apply_action=turn.apply_action,
    apply_outcome=turn.apply_outcome,
    final_return=state.final_return,
    observe=observation.observe,
    potential=forecast.potential,
    describe=text.describe,
    tell=text.tell,
    ending=text.ending,
    draw=f"{__name__}.drawing:draw",
)
