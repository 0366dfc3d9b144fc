"""Version 0 of royale: the parts that make up the game."""

from stormenv.games.royale import actions, options, state
from stormenv.games.royale.observation import features, view
from stormenv.games.royale.rules import bounds, health, secrets, turn, validity
from stormenv.games.royale.ui import explaining, text
from stormenv.kit import Definition, Secrets

DEFINITION = Definition(
    name="royale",
    options=options.RoyaleOptions,
    rules=options.RULES,
    write_rules=options.write_rules,
    state=state.STATE,
    check=validity.check,
    actions=actions.Act,
    outcomes=actions.Outcome,
    features=features.Feature,
    axes=lambda options: features.AXES,
    left_out=features.left_out,
    start=turn.start,
    legal_actions=turn.legal_actions,
    chance_outcomes=turn.chance_outcomes,
    apply_action=turn.apply_action,
    apply_outcome=turn.apply_outcome,
    final_return=health.final_return,
    is_out=health.is_out,
    observe=view.observe,
    potential=health.potential,
    secrets=Secrets(resample=secrets.resample, disguise=secrets.disguise, in_use=lambda options: options.secret_loot),
    most_moves=bounds.most_moves,
    planning=f"{__package__}.observation.planning:PLANNING",
    describe=text.describe,
    tell=text.tell,
    explain=explaining.explain,
    ending=text.ending,
    draw=f"{__package__}.ui.drawing:draw",
)
