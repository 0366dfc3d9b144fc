"""A researcher's own file."""

import numpy as np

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
