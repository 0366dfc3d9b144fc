"""Zips that earlier releases exported name their policy's class by this module."""

from stormagents.sb3.policy import Policy, give_spaces

__all__ = ["Policy", "give_spaces"]
