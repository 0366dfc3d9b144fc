"""The PettingZoo face.

It makes the checks of PettingZoo's usual wrappers itself, because those wrappers would take most of each step's time.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv

from stormenv.core.game import Game, State, whole_view
from stormenv.core.stepping import StepResult
from stormenv.envs.shared.arguments import game_from, observation_box, start_from
from stormenv.envs.shared.one_game import OneGame
from stormenv.envs.shared.rendering import RENDER_FPS, RENDER_MODES, Renderer
from stormenv.io import IllegalAction, InputError, short_repr
from stormenv.jit import Array

Observation = dict[str, Array]

_MASK = np.dtype(np.int8)
_ADVICE = "If your library cannot let one agent leave before the others, pass keep_eliminated=True"


class _Remaining(dict[str, Any]):
    """A value for each agent that is still in the game."""

    def __missing__(self, agent: str) -> Any:
        raise KeyError(f"{agent} is not in the game. {_ADVICE}")


class AllSeatsEnv(AECEnv[str, Observation, Any]):
    """Every seat of one game. Chance and forced decisions are played between steps.

    With `keep_eliminated`, a seat that is out stays among the agents, never selected, and all are paid and finish
    together. That is for libraries that cannot let one agent leave early.
    """

    def __init__(
        self,
        game: str | Game,
        *,
        render_mode: str | None = None,
        max_cycles: int | None = None,
        keep_eliminated: bool = False,
        threads: int | None = None,
        **options: Any,
    ) -> None:
        self.game = game_from(game, options)
        self.render_mode = render_mode
        self.max_cycles = max_cycles
        self.keep_eliminated = keep_eliminated
        self.metadata = {
            "name": self.game.id.replace("-", "_"),
            "render_modes": list(RENDER_MODES),
            "render_fps": RENDER_FPS,
            "is_parallelizable": False,
        }
        self.possible_agents = [f"player_{seat}" for seat in range(self.game.num_players)]
        self.observation_spaces = {agent: self._observation_space() for agent in self.possible_agents}
        self.action_spaces = {agent: spaces.Discrete(self.game.num_actions) for agent in self.possible_agents}
        self.state_space = spaces.Box(0, 1, whole_view(self.game.new_state()).shape, np.float32)
        self.agents: list[str] = []
        self.agent_selection: str
        self.infos: dict[str, dict[str, Any]]

        self._renderer = Renderer(render_mode)
        self._current = OneGame(self.game, max_cycles, threads)
        self._seats = {agent: seat for seat, agent in enumerate(self.possible_agents)}
        self._has_reset = False
        self._decider: str | None = None
        self._leaving: list[str] = []
        """Agents that have finished, and are each due one `step(None)` before play goes on."""
        self._steps = 0

    def observation_space(self, agent: str) -> spaces.Space[Observation]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    @property
    def game_state(self) -> State:
        """A copy of the position."""
        self._need_reset("game_state")
        return self._current.state

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        result = self._current.deal(seed, start_from(self.game, options))
        self._has_reset = True
        self._steps += 1
        self.agents = list(self.possible_agents)
        self.infos = {agent: {} for agent in self.agents}
        self._move_on(result)

    def step(self, action: Any) -> None:
        if self._leaving:
            self._remove_finished(action)
        elif self._decider is None:
            self._need_reset("step()")
            raise IllegalAction(f"{short_repr(action)} cannot be played: the game is over; call reset()")
        else:
            self._move_on(self._current.step(action))
        self._steps += 1

    def observe(self, agent: str) -> Observation:
        if agent == self._decider:
            batch = self._current.batch
            return {"observation": batch.observations[0].copy(), "action_mask": batch.masks[0].astype(_MASK)}
        self._need_reset("observe()")
        if agent not in self._seats:
            raise InputError(f"there is no agent {short_repr(agent)}; the agents are {', '.join(self.possible_agents)}")
        view = self._current.observe(self._seats[agent])
        return {"observation": view, "action_mask": np.zeros(self.game.num_actions, _MASK)}

    def last(self, observe: bool = True) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        if not self.agents:
            self._need_reset("last()")
            raise RuntimeError("last() has no agent to tell of: the game is over; call reset()")
        agent = self.agent_selection
        view, info = self.observe(agent) if observe else None, {**self.infos.get(agent, {})}
        return view, self._cumulative_rewards[agent], self.terminations[agent], self.truncations[agent], info

    def agent_iter(self, max_iter: int = 2**63) -> Iterator[str]:
        self._need_reset("agent_iter()")
        return self._turns(max_iter)

    def state(self) -> Array:
        """All of the position: what seat 0 sees or, if there are secrets, each seat's view in turn."""
        return whole_view(self.game_state)

    def render(self) -> Any:
        self._need_reset("render()")
        return self._renderer.render(self._current.state)

    def close(self) -> None:
        self._renderer.close()

    def _turns(self, most: int) -> Iterator[str]:
        while self.agents and most > 0:
            most, steps = most - 1, self._steps
            yield self.agent_selection
            if steps == self._steps:
                raise RuntimeError("call step() or reset() each time round a loop over agent_iter()")

    def _move_on(self, result: StepResult | None) -> None:
        """Take in the seats that finished, and select the next agent. Only a finishing seat is ever paid."""
        if result is not None and self.keep_eliminated:
            result.rewards[0] = np.multiply(self._current.state.returns(), result.done[0])
            result.terminated[0] &= result.done[0]
        if result is not None:
            self.rewards, self.terminations, self.truncations = (self._by_agent(each[0]) for each in result[:3])
            self._cumulative_rewards = dict(self.rewards)
            self._leaving = [agent for agent in self.agents if self.terminations[agent] or self.truncations[agent]]
        seat = self._current.batch.to_move.item()
        self._decider = self.possible_agents[seat] if seat >= 0 else None
        self._select()
        if self.render_mode == "human":
            self.render()

    def _remove_finished(self, action: Any) -> None:
        agent = self._leaving[0]
        if action is not None:
            refusal = f"{short_repr(action)} is illegal for {agent}, which has finished; legal: None"
            raise IllegalAction(f"{refusal}. {_ADVICE}")
        del self._leaving[0]
        # New containers, since the caller may have kept the old ones.
        self.agents = [other for other in self.agents if other != agent]
        kept = [_Remaining(each) for each in (self._cumulative_rewards, self.terminations, self.truncations)]
        for values in kept:
            del values[agent]
        self._cumulative_rewards, self.terminations, self.truncations = kept
        self.rewards = _Remaining.fromkeys(self.agents, 0.0)
        self.infos = _Remaining({other: self.infos.get(other, {}) for other in self.agents})
        self._select()

    def _by_agent(self, by_seat: Array) -> dict[str, Any]:
        values = by_seat.tolist()
        return _Remaining({agent: values[self._seats[agent]] for agent in self.agents})

    def _select(self) -> None:
        self.agent_selection = self._leaving[0] if self._leaving else self._decider or self.agent_selection

    def _need_reset(self, what: str) -> None:
        if not self._has_reset:
            raise RuntimeError(f"call reset() before {what}")

    def _observation_space(self) -> spaces.Space[Any]:
        mask = spaces.Box(0, 1, (self.game.num_actions,), _MASK.type)
        return spaces.Dict({"observation": observation_box(self.game), "action_mask": mask})
