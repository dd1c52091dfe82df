"""An environment's settings, and its arrays."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, NamedTuple, TypedDict

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import ArrayLike, NDArray


class Settings(TypedDict, total=False):
    """The keywords of `Environment`. `docs/environments.md` says what each does."""

    players: int | None
    reward: Literal["score", "win"] | None
    explicit_chance: bool
    memory: bool | None
    perfect_recall: bool
    max_decisions: int
    places: int
    spare_actions: int | None


@dataclass(frozen=True)
class Part:
    """A named run of an observation. `columns` names its last dimension, unless that is the cards or has no names."""

    name: str
    start: int
    shape: tuple[int, ...]
    columns: tuple[str, ...]

    @property
    def stop(self) -> int:
        return self.start + math.prod(self.shape)


class Step(NamedTuple):
    """How a batch's games stand after a step, and what the step did. A game that it ended is followed by the next."""

    players: NDArray[np.int64]
    observations: NDArray[np.float32]
    masks: NDArray[np.bool_]
    rewards: NDArray[np.float32]
    finished: NDArray[np.bool_]
    cut_off: NDArray[np.bool_]


def part(name: str, start: int, shape: list[int], columns: list[str]) -> Part:
    return Part(name, start, tuple(shape), tuple(columns))


def split(parts: list[Part], observation: NDArray[np.float32]) -> dict[str, NDArray[np.float32]]:
    *rows, size = observation.shape
    if size != parts[-1].stop:
        raise ValueError(f"an observation of this environment has {parts[-1].stop} numbers, and not {size}")
    return {own.name: observation[..., own.start : own.stop].reshape(*rows, *own.shape) for own in parts}


def buffers(games: int, width: int, actions: int) -> tuple[NDArray[np.float32], NDArray[np.bool_]]:
    # The command starts sooner without NumPy.
    import numpy as np

    # A flag that was left uncleared might be neither true nor false.
    return np.empty((games, width), np.float32), np.zeros((games, actions), np.bool_)


def actions(given: ArrayLike) -> NDArray[np.int64]:
    """A fraction or a flag is refused, since rounding it would play some other move."""
    import numpy as np

    array = np.asarray(given)
    if array.ndim != 1 or array.dtype.kind not in "iu":
        raise TypeError(f"actions are one integer for each game, and not {array.dtype} of shape {array.shape}")
    return array.astype(np.int64, copy=False)
