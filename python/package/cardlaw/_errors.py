"""What can go wrong. Each exception keeps its arguments, so that it can be pickled from one process to another."""

import warnings

from cardlaw._answers import Diagnostic, Explanation


class CardlawError(Exception):
    """Any of cardlaw's own exceptions. `code` says which kind it is, such as "unknown-name"."""

    __module__ = "cardlaw"
    code: str

    def __str__(self) -> str:
        return str(self.args[0])


class IllegalMove(CardlawError, ValueError):
    """The move is not legal, and nothing has changed."""

    __module__ = "cardlaw"

    def __init__(self, text: str, explanation: Explanation) -> None:
        super().__init__(text, explanation)
        self.explanation = explanation
        self.code = "illegal-move"


class Diagnosed(CardlawError):
    def __init__(self, text: str, diagnostics: list[Diagnostic]) -> None:
        super().__init__(text, diagnostics)
        self.diagnostics = diagnostics
        self.code = next((one.code for one in diagnostics if one.severity == "error"), "bad-request")


class RulesError(Diagnosed):
    """The game's files have mistakes."""

    __module__ = "cardlaw"


class RequestError(Diagnosed, ValueError):
    """The request makes no sense: no such game, too many players, or a move that names nothing."""

    __module__ = "cardlaw"


class Fault(Diagnosed):
    """A rule failed in play. In an environment, so did a search that gave up, or a game that stalled."""

    __module__ = "cardlaw"


class MisreadWarning(UserWarning):
    """A file may have been misread, so this may not be the game that was meant."""

    __module__ = "cardlaw"


def warn(diagnostics: list[Diagnostic]) -> None:
    for diagnostic in diagnostics:
        warnings.warn(str(diagnostic), MisreadWarning, stacklevel=2)


def warn_of_secret_values(names: list[str]) -> None:
    message = f"a redeal draws only cards: where a seat cannot read {' or '.join(names)}, that is as it started"
    warnings.warn(message, RuntimeWarning, stacklevel=2)
