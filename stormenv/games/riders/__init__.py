"""riders: guilds of heroes and a mount race to finish quests on a grid."""

from stormenv.core.contract import Definition
from stormenv.games.riders import (
    actions,
    checks,
    features,
    goals,
    observation,
    options,
    quests,
    state,
    tables,
    text,
    turn,
)

DEFINITION = Definition(
    name="riders",
    options=options.RidersOptions,
    rules=tables.RULES,
    write_rules=tables.write_rules,
    state=state.STATE,
    check=checks.check,
    actions=actions.Act,
    outcomes=actions.Outcome,
    features=features.Feature,
    axes=features.axes,
    start=turn.start,
    legal_actions=turn.legal_actions,
    chance_outcomes=turn.chance_outcomes,
    apply_action=turn.apply_action,
    apply_outcome=turn.apply_outcome,
    final_return=quests.final_return,
    observe=observation.observe,
    potential=goals.potential,
    describe=text.describe,
    tell=text.tell,
    ending=text.ending,
    draw=f"{__name__}.drawing:draw",
)
