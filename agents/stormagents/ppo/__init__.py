"""PPO self-play: networks, checkpoints, rollouts, the league and the trainer."""
