"""Stable-Baselines3's side: a `VecEnv`, and its models imported and exported."""
