"""Scripted players, a folder a game. docs/baselines.md shows how to add one."""

from stormagents.baselines.scripted import Scripted, default_opponents, register_script, scripts_for

__all__ = ["Scripted", "default_opponents", "register_script", "scripts_for"]
