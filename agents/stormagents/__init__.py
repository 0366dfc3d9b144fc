"""Whoever plays stormenv's games: baselines, PPO agents, and the tools that train and evaluate them."""

import lazy_loader

# The names are listed in __init__.pyi. Each is imported on first use, so `--help` waits for neither Numba nor torch.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
