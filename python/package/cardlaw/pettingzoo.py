"""Any game as a PettingZoo environment."""

from os import PathLike
from typing import Any, Unpack

import numpy as np
from numpy.typing import NDArray

from cardlaw import Environment, Game, Settings, State

try:
    from gymnasium import spaces
    from pettingzoo import AECEnv
    from pettingzoo.utils.wrappers import OrderEnforcingWrapper
except ModuleNotFoundError as error:
    raise ModuleNotFoundError("cardlaw.pettingzoo needs PettingZoo; run `pip install pettingzoo`") from error

Observation = dict[str, NDArray[Any]]

LARGEST = float(np.finfo(np.float32).max)


class CardlawEnv(AECEnv):
    """The agents are `player_0` and so on. Each is paid when the game ends, and an illegal action raises."""

    def __init__(self, environment: Environment, render_mode: str | None = None) -> None:
        super().__init__()
        self.metadata = {"name": environment.game.name, "render_modes": ["ansi", "human"], "is_parallelizable": False}
        if render_mode not in (None, "ansi", "human"):
            raise ValueError(f"there is no render mode {render_mode!r}; give 'ansi' or 'human'")
        if environment.settings["explicit_chance"]:
            raise ValueError("PettingZoo has no agent for chance; leave `explicit_chance` out")
        self.environment = environment
        self.render_mode = render_mode
        self.possible_agents = [f"player_{seat}" for seat in range(environment.players)]
        self.action_spaces = {agent: spaces.Discrete(environment.action_count) for agent in self.possible_agents}
        self.observation_spaces = {agent: self._new_observation_space() for agent in self.possible_agents}
        self._seeds = np.random.default_rng()

    def _new_observation_space(self) -> spaces.Dict:
        return spaces.Dict(
            observation=spaces.Box(-LARGEST, LARGEST, (self.environment.observation_size,), np.float32),
            action_mask=spaces.Box(0, 1, (self.environment.action_count,), np.int8),
        )

    def observation_space(self, agent: str) -> spaces.Dict:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Discrete[np.int64]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """A seed gives the game that `cardlaw play --seed` does, and fixes the games of later resets."""
        if seed is None:
            seed = int(self._seeds.integers(1 << 63))
        else:
            self._seeds = np.random.default_rng(seed)
        self.game_state: State = self.environment.start(seed)
        self.agents = self.possible_agents[:]
        self.agent_selection = self.agents[0]
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self._follow_state()

    def step(self, action: int | None) -> None:
        if self.game_state.is_over:
            self._was_dead_step(action)
            return
        if action is None:
            raise ValueError(f"{self.agent_selection} has a move to make, so its action cannot be None")
        try:
            self.game_state.apply(action)
        finally:
            # A fault ends the game, and whoever catches it must find the agents terminated.
            self._follow_state()
        if self.render_mode == "human":
            self.render()

    def _follow_state(self) -> None:
        state = self.game_state
        self.rewards = dict(zip(self.agents, state.rewards, strict=True))
        self.terminations = dict.fromkeys(self.agents, state.is_over and not state.is_cut_off)
        self.truncations = dict.fromkeys(self.agents, state.is_cut_off)
        self._accumulate_rewards()
        if state.player is not None:
            self.agent_selection = self.possible_agents[state.player]

    def observe(self, agent: str) -> Observation:
        state, seat = self.game_state, self.possible_agents.index(agent)
        # Another seat's legal moves would give its cards away.
        mask = state.mask().view(np.int8) if state.player == seat else np.zeros(self.environment.action_count, np.int8)
        return {"observation": state.observation(seat), "action_mask": mask}

    def render(self) -> str | None:
        """The table with nothing hidden."""
        if self.render_mode == "human":
            print(self.game_state.table())
        return self.game_state.table() if self.render_mode == "ansi" else None

    def close(self) -> None:
        pass


def env(game: Game | str | PathLike[str], *, render_mode: str | None = None, **settings: Unpack[Settings]) -> AECEnv:
    """A game, or the name or path of one, with the settings that `cardlaw.Environment` takes."""
    return OrderEnforcingWrapper(CardlawEnv(Environment(game, **settings), render_mode))
