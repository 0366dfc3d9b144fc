"""Agents that look ahead by the rules, in any game."""
