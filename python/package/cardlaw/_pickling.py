"""Games, positions and states are pickled as their rules and their moves, and unpickled by being played again."""

import functools
from collections.abc import Callable

from cardlaw._native import Environment, Game, Position, State

Redeals = list[tuple[int, int, int]]


# Many states that are sent to a worker are of one game.
@functools.lru_cache(maxsize=8)
def game(rules: str) -> Game:
    return Game.from_json(rules)


def position(save: str) -> Position:
    return Position.load(save)


def replay(environment: Environment, start: int | Position, history: list[int], redeals: Redeals) -> State:
    state = environment.resume(start) if isinstance(start, Position) else environment.start(start)
    made = 0
    for after, seat, seed in redeals:
        for action in history[made:after]:
            state.apply(action)
        state, made = state.redeal(seat, seed), after
    for action in history[made:]:
        state.apply(action)
    return state


def reduce_state(state: State) -> tuple[Callable[..., State], tuple[object, ...]]:
    return replay, (state.environment, state.origin or state.seed, state.history, state.redeals)
