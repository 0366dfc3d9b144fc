"""Zips that earlier releases exported name their policy's class by this module."""

from stormagents.sb3.policy import Policy

__all__ = ["Policy"]
