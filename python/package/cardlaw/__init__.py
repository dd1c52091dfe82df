"""Loads card games written in the cardlaw language, plays them, and says why a move is illegal.

`load` gives a `Game`, whose `Position`s list, play, explain, undo, fork and save. An `Environment` is the same game as
numbers, for learning and search. `cardlaw.pettingzoo` and `cardlaw.openspiel` fit one to those libraries.
"""

import importlib
from types import ModuleType
from typing import TYPE_CHECKING

# The native module reaches the first two as attributes of this package.
from cardlaw import _notebook as _notebook
from cardlaw import _pickling as _pickling
from cardlaw._answers import Diagnostic, Explanation, Happening, Reason, Remedy
from cardlaw._errors import CardlawError, Fault, IllegalMove, MisreadWarning, RequestError, RulesError
from cardlaw._native import VERSION as __version__
from cardlaw._native import Batch, Environment, Game, Move, Position, State, load, load_files
from cardlaw._observations import Part, Settings, Step

__all__ = [
    "Batch",
    "CardlawError",
    "Diagnostic",
    "Environment",
    "Explanation",
    "Fault",
    "Game",
    "Happening",
    "IllegalMove",
    "MisreadWarning",
    "Move",
    "Part",
    "Position",
    "Reason",
    "Remedy",
    "RequestError",
    "RulesError",
    "Settings",
    "State",
    "Step",
    "__version__",
    "load",
    "load_files",
]

if TYPE_CHECKING:
    from cardlaw import openspiel as openspiel
    from cardlaw import pettingzoo as pettingzoo
else:

    def __getattr__(name: str) -> ModuleType:
        # Each needs a library that may not be installed, so it is imported when it is first used.
        if name in ("openspiel", "pettingzoo"):
            return importlib.import_module(f"cardlaw.{name}")
        raise AttributeError(f"module 'cardlaw' has no attribute {name!r}")
