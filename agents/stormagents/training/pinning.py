"""A run names each bundled agent with its version, so that it keeps its opponents when newer ones are bundled."""

import re
from collections.abc import Callable, Mapping
from typing import Any

RELEASED_PPO: dict[str, Any] = {"successors": False, "luck_weight": 1, "offers_from": 0}
"""What PPO did before its configs stored these keys."""

BUNDLED = r"ppo|expert|partner\d"
"""The names of the agents that come with the package."""

_BARE = re.compile(rf"(\s*(?:lookahead|deep)(?:-v0)?:)?\s*({BUNDLED})\s*", re.IGNORECASE)


def pinned(config: Mapping[str, Any], version_of: Callable[[str], str]) -> dict[str, Any]:
    """A config as it is written out, with a version for each `ppo` and `expert` that it plays or learns from.

    `curve_names` keeps the user's spelling of each, and a spelling that is already there keeps its version.
    """
    config = {key: dict(value) if isinstance(value, dict) else value for key, value in config.items()}

    def section(key: str) -> dict[str, Any]:
        return config[key] if isinstance(config.get(key), dict) else {}

    opponents, evaluation, names = map(section, ("opponents", "evaluation", "curve_names"))
    yardsticks = evaluation["opponents"] if isinstance(evaluation.get("opponents"), list) else []
    meanings = {written: spec for spec, written in names.items()}

    def pin(spec: Any) -> Any:
        if not (isinstance(spec, str) and (bare := _BARE.fullmatch(spec))):
            return spec
        if spec not in meanings:
            if (version := version_of(bare[2].lower())) == bare[2].lower():
                return spec
            full = (bare[1] or "") + version
            # Listed both with and without its version, an agent stays two players.
            meanings[spec] = full.upper() if full in (*opponents, *yardsticks, *meanings.values()) else full
        return meanings[spec]

    if opponents:
        config["opponents"] = {pin(spec): weight for spec, weight in opponents.items()}
    if yardsticks:
        evaluation["opponents"] = [pin(spec) for spec in yardsticks]
    for helper, role in ((section("imitation"), "teacher"), (section("trades"), "judge")):
        if helper.get("weight") and role in helper:
            helper[role] = pin(helper[role])
    return config | {"curve_names": {spec: written for written, spec in meanings.items()}}


def as_released(config: Mapping[str, Any]) -> dict[str, Any]:
    """The config of a run folder. One from before runs stored versions gets those that its names meant then."""
    if config.get("vary"):
        config = {"show_variant": True, **config}
    if "ppo" in config:
        config = {**RELEASED_PPO, **config}
    if "curve_names" in config:
        # Users' policy learners were paid unscaled rewards until their configs had this key.
        return {"reward_scale": 1.0, **config} if "policy" in config else dict(config)

    def version_of(name: str) -> str:
        return "ppo-v1" if (name, config.get("game")) == ("ppo", "royale-v0") else f"{name}-v0"

    first = {"init_from": version_of("ppo")} if str(config.get("init_from")).strip().lower() == "ppo" else {}
    return pinned(config, version_of) | first
