"""PPO self-play. One step reads from top to bottom in rollouts.py, which plays, and learner.py, which updates."""
