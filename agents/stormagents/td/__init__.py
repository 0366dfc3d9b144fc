"""Temporal-difference learning of a value network, which plays through the turn planner."""
