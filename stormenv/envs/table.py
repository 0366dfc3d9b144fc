"""Moved to `shared.arguments`."""

from stormenv.envs.shared.arguments import observation_box as observation_box
