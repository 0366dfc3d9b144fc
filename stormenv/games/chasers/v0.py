"""Version 0 of chasers: the parts that make up the game."""

from stormenv.games.chasers import actions, options, state
from stormenv.games.chasers.observation import forecast, view
from stormenv.games.chasers.rules import bounds, secrets, turn, validity
from stormenv.games.chasers.ui import explaining, text
from stormenv.kit import Definition, Secrets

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
    features=view.Feature,
    axes=view.axes,
    left_out=view.left_out,
    start=turn.start,
    legal_actions=turn.legal_actions,
    chance_outcomes=turn.chance_outcomes,
    apply_action=turn.apply_action,
    apply_outcome=turn.apply_outcome,
    final_return=state.final_return,
    observe=view.observe,
    potential=forecast.potential,
    secrets=Secrets(resample=secrets.resample, disguise=secrets.disguise, in_use=lambda options: options.secret_sheets),
    most_moves=bounds.most_moves,
    score_range=bounds.score_range,
    planning=f"{__package__}.observation.planning:PLANNING",
    describe=text.describe,
    tell=text.tell,
    explain=explaining.explain,
    ending=text.ending,
    draw=f"{__package__}.ui.drawing:draw",
)
