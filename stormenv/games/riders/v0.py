"""Version 0 of riders: the parts that make up the game."""

from stormenv.games.riders import actions, options, state
from stormenv.games.riders.observation import features, goals, view
from stormenv.games.riders.rules import bounds, map_draw, quests, record, turn, validity
from stormenv.games.riders.ui import explaining, text
from stormenv.kit import Definition

DEFINITION = Definition(
    name="riders",
    options=options.RidersOptions,
    rules=record.RULES,
    write_rules=record.write_rules,
    state=state.STATE,
    check=validity.check,
    actions=actions.Act,
    outcomes=actions.Outcome,
    features=features.Feature,
    axes=features.axes,
    left_out=lambda options: (actions.Outcome.MAP, *features.SCENARIO_FEATURES),
    start=turn.start,
    legal_actions=turn.legal_actions,
    chance_outcomes=turn.chance_outcomes,
    apply_action=turn.apply_action,
    apply_outcome=turn.apply_outcome,
    final_return=quests.final_return,
    observe=view.observe,
    potential=goals.potential,
    prefetch_scenario=map_draw.prefetch_map,
    most_moves=bounds.most_moves,
    planning=f"{__package__}.observation.planning:PLANNING",
    describe=text.describe,
    tell=text.tell,
    explain=explaining.explain,
    ending=text.ending,
    draw=f"{__package__}.ui.drawing:draw",
)
