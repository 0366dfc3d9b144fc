"""The shape of a policy network, as a config and a checkpoint give it."""

import re
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field

from stormagents.quantities import as_list
from stormenv.io import Settings, between, short_repr, suggest

POLICY_KINDS = ("blocks", "mlp", "conv")

Hidden = Annotated[
    tuple[Annotated[int, between(1, 2048)], ...], BeforeValidator(as_list), Field(min_length=1, max_length=8)
]
"""The widths of the hidden layers."""


def _policy_kind(kind: str) -> str:
    if kind.strip().lower() in POLICY_KINDS:
        return kind.strip().lower()
    if not re.fullmatch(r"[\w.]+:\w+", kind):
        raise ValueError(f"{short_repr(kind)} is not a policy or a module:Class; {suggest(kind, POLICY_KINDS)}")
    return kind


class Architecture(Settings):
    kind: Annotated[str, AfterValidator(_policy_kind)] = "blocks"
    hidden: Hidden = (128, 128)
    action_width: Annotated[int, between(1, 512)] = 64
    channels: Annotated[int, between(1, 128)] = 16

    @property
    def is_built_in(self) -> bool:
        return self.kind in POLICY_KINDS
