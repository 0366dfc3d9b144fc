{"config": "short.yaml", "space": {"ppo.n_epochs": [1, 2, 3]}, "seeds": [0], "trials": 2}
