"""The shape of a policy network, as a config and a checkpoint give it."""

import re
from typing import Annotated, Self

from pydantic import AfterValidator, BeforeValidator, Field, JsonValue, model_validator

from stormagents.imports import REFERENCE
from stormagents.quantities import as_list
from stormenv.io import SettingError, Settings, between, short_repr, suggest

POLICY_KINDS = ("blocks", "mlp", "conv", "sb3")

Hidden = Annotated[
    tuple[Annotated[int, between(1, 2048)], ...], BeforeValidator(as_list), Field(min_length=1, max_length=8)
]
"""The widths of the hidden layers."""


def _policy_kind(kind: str) -> str:
    if kind.strip().lower() in POLICY_KINDS:
        return kind.strip().lower()
    if not re.fullmatch(REFERENCE, kind):
        raise ValueError(f"{short_repr(kind)} is not a policy or a module:Class; {suggest(kind, POLICY_KINDS)}")
    return kind


class Architecture(Settings):
    kind: Annotated[str, AfterValidator(_policy_kind)] = "blocks"
    hidden: Hidden = (128, 128)
    action_width: Annotated[int, between(1, 512)] = 64
    channels: Annotated[int, between(1, 128)] = 16
    memory: Annotated[int, between(0, 2048)] = 0
    settings: dict[str, JsonValue] = Field(default_factory=dict)

    @property
    def is_built_in(self) -> bool:
        return self.kind in POLICY_KINDS

    @model_validator(mode="after")
    def _settings_have_a_reader(self) -> Self:
        if self.settings and self.is_built_in:
            raise SettingError(("settings",), f"these are for a network of your own, and `{self.kind}` takes none")
        return self
