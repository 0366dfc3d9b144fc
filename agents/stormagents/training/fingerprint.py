"""The fingerprint of a run's inputs, which shows whether two runs belong to one experiment."""

import hashlib
import json
import re
import sys
from collections.abc import Mapping

from stormagents.agent import Agent
from stormagents.imports import REFERENCE
from stormagents.training.config import MACHINE_KEYS
from stormagents.training.learner import Setup
from stormagents.training.source_code import code_digest

CONFIG, INIT_FROM = "the config", "the init_from checkpoint"


def fingerprint(setup: Setup) -> dict[str, str]:
    """Give a digest of each input that shapes a run's checkpoints, under a label that a message can show.

    The inputs are the config, users' code, the agents' files and the `init_from` checkpoint. Callbacks only watch a
    run, so their code may change.
    """
    config = setup.config.model_dump(mode="json", exclude=MACHINE_KEYS)
    digests: dict[str, str | None] = {CONFIG: hashlib.sha256(json.dumps(config).encode()).hexdigest()}
    digests[INIT_FROM] = setup.init_from.sha256() if setup.init_from else None
    digests |= {spec: agent_digest(spec, agent) for spec, agent in setup.agents.items()}
    hooks = (config["algorithm"], config["observation"], config["reward"], config.get("policy", {}).get("kind", ""))
    digests |= {hook: code_digest(hook) for hook in hooks if re.fullmatch(REFERENCE, hook)}
    digests[f"the code of {setup.game.id}"] = code_digest(f"{setup.game.definition.options.__module__}:__name__")
    return {label: digest for label, digest in digests.items() if digest}


def agent_digest(spec: str, agent: Agent) -> str | None:
    """Give the digest of the file or the user's code that an agent was loaded from. A built-in script has none."""
    module, _, name = spec.partition(":")
    is_code = name.isidentifier() and hasattr(sys.modules.get(module), name)
    return agent.about().get("sha256") or (code_digest(spec) if is_code else None)


def changed_inputs(earlier: Mapping[str, str], now: Mapping[str, str]) -> list[str]:
    """Give the labels of the inputs that both fingerprints have, and that differ."""
    return [label for label, digest in now.items() if earlier.get(label, digest) != digest]
