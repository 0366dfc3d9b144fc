"""A researcher's own file."""

import numpy as np
import torch

import stormagents


def same(before, after, rewards):
    return rewards


def a_point_a_move(before, after, rewards):
    return before.to_move[:, None] == np.arange(rewards.shape[1])


def one_column(before, after, rewards):
    return rewards[:, 0]


def nan(before, after, rewards):
    return rewards + np.nan


def forgetful(before, after, rewards):
    rewards += 1


def misspelt(before, after, rewards):
    return after["hpp"]


class Counter(stormagents.Callback):
    def on_curves(self, run, step, curves):
        run.state["rounds"] = run.state.get("rounds", 0) + 1
        run.record("mine/rounds", run.state["rounds"])


def hit_points(states, seats):
    order = (seats[:, None] + np.arange(states.game.num_players)) % states.game.num_players
    return np.take_along_axis(states["hp"], order, 1) / 4


def flat(states, seats):
    return seats


def unsteady(states, seats):
    return np.zeros((len(states), len(states)))


class Decayed(stormagents.Network):
    def __init__(self, game, architecture, decay=0.0, fault=None):
        super().__init__()
        self.decay, self.fault = decay, fault
        self.layers = torch.nn.Sequential(
            torch.nn.Dropout(0.1), torch.nn.Linear(game.encoding.size, game.num_actions + 1)
        )

    def forward(self, observations, choices):
        outputs = self.layers(observations)
        return outputs if self.fault == "dense" else outputs[choices], outputs[:, -1]

    def extra_losses(self, minibatch):
        faults = {"nan": {"odd": minibatch.values.sum() * np.nan}, "wide": {"odd": minibatch.values}}
        faults["taken"] = {"entropy": minibatch.values.mean()}
        return faults.get(self.fault, {"decay": self.decay * self.layers[1].weight.square().sum()})


class Reticent(stormagents.PPO):
    def advantages(self, rollout):
        return -1.0 * rollout.leaves_offer


class EverySeat(stormagents.PPO):
    def advantages(self, rollout):
        return rollout.returns - rollout.values


class Reinforce(stormagents.PPO):
    def loss(self, minibatch):
        weighted = (minibatch.log_ratios * minibatch.advantages).mean()
        self.record(weighted=weighted)
        return -weighted


class Normalised(stormagents.Blocks):
    def make_trunk(self, game, architecture):
        return super().make_trunk(game, architecture).append(torch.nn.LayerNorm(architecture.hidden[-1]))


class Noisy(stormagents.PolicyLearner):
    class Config(stormagents.PolicyLearner.Config):
        outcome: str = "sound"

    def __init__(self, setup, league, cluster):
        super().__init__(setup, league, cluster, games=64)
        self.optimizer = torch.optim.Adam(self.network.parameters())

    def advance(self, progress):
        loss = 0
        for seating in self.games.seatings * 4:
            policy, values = self.ask(seating.batch)
            rewards, _ = seating.play((actions := policy.sample()).numpy())
            loss = loss + (policy.log_prob(actions) * values + (values - torch.from_numpy(rewards[:, 0])) ** 2).mean()
        self.descend(loss)
        return {"sound": (256, {"train/loss": loss}), "nan": (256, {"odd": np.nan}), "bare": 256}[self.config.outcome]


class Unfinished(stormagents.Learner):
    pass


class Diarist:
    """Its players count their decisions, and choose by that count."""

    def __init__(self, game=None, seed=0):
        self.players = []

    def act(self, state):
        raise AssertionError("its players are asked instead")

    def begin(self, seat):
        self.players.append(Diary(seat))
        return self.players[-1]


class Diary:
    def __init__(self, seat):
        self.seat, self.count, self.endings = seat, 0, []

    def act(self, state):
        assert state.to_move == self.seat and not self.endings
        self.count += 1
        return state.legal_actions()[self.count % len(state.legal_actions())]

    def end(self, returns):
        self.endings.append(returns)

    def saved(self):
        return self.count

    def restore(self, saved):
        self.count = saved
