"""Any game as an OpenSpiel game, with explicit chance and information states."""

import hashlib
import json
from collections.abc import Callable
from os import PathLike, fspath
from typing import Any, Unpack
from urllib.parse import quote, unquote

import numpy as np
from numpy.typing import NDArray

import cardlaw
from cardlaw._pickling import Redeals, replay

try:
    import pyspiel
except ModuleNotFoundError as error:
    raise ModuleNotFoundError("cardlaw.openspiel needs OpenSpiel; run `pip install open_spiel`") from error

# OpenSpiel wants bounds on a utility, and a score has none.
LARGEST_SCORE = 1e9
# OpenSpiel adds the bounds on decisions and on chance in 32 bits.
LONGEST = 10**9
# The parameters of a game's string. The first two are percent-encoded, since OpenSpiel's own marks may be in them.
PARAMETERS = {"game": "leduc", "settings": quote("{}"), "zero_sum": False}

# The games that were given as objects, by the names that their strings have for them.
_given: dict[str, cardlaw.Game] = {}


def _game_type(name: str, players: range, is_zero_sum: bool) -> pyspiel.GameType:
    kinds = pyspiel.GameType
    return pyspiel.GameType(
        short_name="cardlaw",
        long_name=name,
        dynamics=kinds.Dynamics.SEQUENTIAL,
        chance_mode=kinds.ChanceMode.EXPLICIT_STOCHASTIC,
        information=kinds.Information.IMPERFECT_INFORMATION,
        utility=kinds.Utility.ZERO_SUM if is_zero_sum else kinds.Utility.GENERAL_SUM,
        reward_model=kinds.RewardModel.TERMINAL,
        min_num_players=players[0],
        max_num_players=players[-1],
        provides_information_state_string=True,
        provides_information_state_tensor=False,
        provides_observation_string=True,
        provides_observation_tensor=True,
        parameter_specification=PARAMETERS,
    )


class Game(pyspiel.Game):
    """`load` makes one, as does `pyspiel.load_game("cardlaw(game=hearts)")`."""

    def __init__(self, params: dict[str, Any] | None = None) -> None:
        given = PARAMETERS | (params or {})
        name, settings = unquote(str(given["game"])), json.loads(unquote(str(given["settings"])))
        settings |= {"explicit_chance": True, "perfect_recall": True}
        self.environment = cardlaw.Environment(_given.get(name, name), **settings)
        self.is_zero_sum = bool(given["zero_sum"])
        largest = LARGEST_SCORE if self.environment.reward == "score" else 1.0
        info = pyspiel.GameInfo(
            num_distinct_actions=self.environment.action_count,
            max_chance_outcomes=cardlaw.Environment.MOST_OUTCOMES,
            num_players=self.environment.players,
            min_utility=-largest,
            max_utility=largest,
            utility_sum=0.0 if self.is_zero_sum else None,
            max_game_length=min(self.environment.settings["max_decisions"], LONGEST),
        )
        rules = self.environment.game
        super().__init__(_game_type(rules.name, rules.players, self.is_zero_sum), info, given)

    def new_initial_state(self) -> "State":
        return State(self)

    def max_chance_nodes_in_history(self) -> int:
        # Nothing bounds how often a game shuffles.
        return LONGEST

    def make_py_observer(self, iig_obs_type: Any = None, params: Any = None) -> "Observer":
        if params:
            raise ValueError(f"a cardlaw observer takes no parameters, and was given {params}")
        # OpenSpiel passes its parameters alone when it wants the default observer.
        if not isinstance(iig_obs_type, pyspiel.IIGObservationType):
            return Observer(self.environment, has_recall=False)
        if not iig_obs_type.public_info or iig_obs_type.private_info != pyspiel.PrivateInfoType.SINGLE_PLAYER:
            raise ValueError("a cardlaw observer has one seat's private information, with all that is public")
        return Observer(self.environment, iig_obs_type.perfect_recall)

    def __reduce__(self) -> tuple[Callable[..., "Game"], tuple[object, ...]]:
        return _load, (self.environment.game, self.is_zero_sum, self.environment.settings)


class Progress:
    """A game that starts when it is first used, since OpenSpiel clones by starting a state and copying over its fields.

    It is pickled as its actions alone, for OpenSpiel serialises the game beside it.
    """

    def __init__(self, state: cardlaw.State | None = None) -> None:
        self.state = state
        self.unplayed: tuple[list[int], Redeals] = ([], [])

    def __deepcopy__(self, memo: object) -> "Progress":
        copy = Progress(self.state and self.state.fork())
        copy.unplayed = self.unplayed
        return copy

    def __getstate__(self) -> tuple[list[int], Redeals]:
        return (self.state.history, self.state.redeals) if self.state else self.unplayed

    def __setstate__(self, unplayed: tuple[list[int], Redeals]) -> None:
        self.state, self.unplayed = None, unplayed


class State(pyspiel.State):
    def __init__(self, game: Game, state: cardlaw.State | None = None) -> None:
        super().__init__(game)
        self._progress = Progress(state)

    @property
    def inner(self) -> cardlaw.State:
        """The game itself. Apply actions through this state, so that OpenSpiel's history follows."""
        progress = self._progress
        if progress.state is None:
            progress.state = replay(self.get_game().environment, 0, *progress.unplayed)
        return progress.state

    def current_player(self) -> int:
        inner = self.inner
        if inner.player is not None:
            return inner.player
        return int(pyspiel.PlayerId.CHANCE if inner.is_chance else pyspiel.PlayerId.TERMINAL)

    def is_terminal(self) -> bool:
        return self.inner.is_over

    def _legal_actions(self, player: int) -> list[int]:
        return self.inner.legal_actions()

    def chance_outcomes(self) -> list[tuple[int, float]]:
        return self.inner.chance_outcomes()

    def _apply_action(self, action: int) -> None:
        inner = self.inner
        inner.apply(action)
        if inner.is_over and self.get_game().is_zero_sum and abs(sum(inner.rewards)) > 1e-6:
            raise ValueError(f"this game was loaded as zero-sum, and has paid {inner.rewards}")

    def _action_to_string(self, player: int, action: int) -> str:
        inner = self.inner
        if player != pyspiel.PlayerId.CHANCE:
            return inner.environment.action_name(action)
        is_on_offer = any(outcome == action for outcome, _ in inner.chance_outcomes())
        return inner.action_text(action) if is_on_offer else f"outcome {action}"

    def returns(self) -> list[float]:
        return self.inner.rewards

    def resample_from_infostate(self, player_id: int, probability_sampler: Callable[[], float]) -> "State":
        """A state that the player could not tell from this one. Its `history` starts empty, so it gives no card away."""
        return State(self.get_game(), self.inner.redeal(player_id, int(probability_sampler() * 2**53)))

    def __str__(self) -> str:
        return f"{self.inner.table()}after {' '.join(map(str, self.history()))}"


class Observer:
    """With recall it gives only a string, since a history has no fixed size."""

    def __init__(self, environment: cardlaw.Environment, has_recall: bool) -> None:
        self.tensor: NDArray[np.float32] | None = None if has_recall else np.zeros(environment.observation_size, "f4")
        self.dict = {} if self.tensor is None else environment.split(self.tensor)

    def set_from(self, state: State, player: int) -> None:
        if self.tensor is not None:
            self.tensor[:] = state.inner.observation(player)

    def string_from(self, state: State, player: int) -> str:
        return state.inner.information_state(player) if self.tensor is None else state.inner.table(player)


def _load(game: cardlaw.Game | str | PathLike[str], is_zero_sum: bool, settings: cardlaw.Settings) -> Game:
    if isinstance(game, cardlaw.Game):
        name = f"given-{hashlib.sha256(game.to_json().encode()).hexdigest()[:16]}"
        _given[name] = game
    else:
        name = fspath(game)
    return Game({"game": quote(name), "settings": quote(json.dumps(settings)), "zero_sum": is_zero_sum})


def load(
    game: cardlaw.Game | str | PathLike[str], *, zero_sum: bool = False, **settings: Unpack[cardlaw.Settings]
) -> Game:
    """A game, or the name or path of one, with the settings that `cardlaw.Environment` takes.

    Some of OpenSpiel's algorithms ask for `zero_sum`. A game that then pays otherwise raises.
    """
    return _load(game, zero_sum, settings)


pyspiel.register_game(_game_type("A game in the cardlaw language", range(1, 33), False), Game)
