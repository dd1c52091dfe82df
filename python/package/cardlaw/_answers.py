"""Explanations and diagnostics. Their fields are those of the command's JSON, and `str` gives what it prints."""

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Diagnostic:
    """One mistake or warning."""

    severity: str
    message: str
    help: str | None
    file: str | None
    line: int | None
    text: str = field(repr=False)
    code: str = "bad-request"

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True)
class Reason:
    """One rule's part in an explanation."""

    kind: str
    rule: str | None
    message: str
    file: str | None
    line: int | None


@dataclass(frozen=True)
class Remedy:
    """A way past a refusal: the moves to make first, or a legal move that is like the refused one."""

    message: str
    moves: list[str]
    instead: str | None


@dataclass(frozen=True)
class Happening:
    """One part of the history of a value, a card or a rule."""

    message: str
    move: int | None
    before: str | None
    after: str | None
    rule: str | None
    card: str | None
    file: str | None
    line: int | None


@dataclass(frozen=True)
class Explanation:
    """Why a move is legal or not, or how something came about. `plain` is the answer for a player."""

    move: str
    legal: bool
    about: str
    value: str | None
    plain: str
    reasons: list[Reason]
    remedies: list[Remedy]
    history: list[Happening]
    text: str = field(repr=False)

    def __str__(self) -> str:
        return self.text


def diagnostic(fields: dict[str, Any], text: str) -> Diagnostic:
    return Diagnostic(**fields, text=text.rstrip())


def happening(fields: dict[str, Any]) -> Happening:
    # `from` is one of Python's own words.
    return Happening(before=fields.pop("from"), after=fields.pop("to"), **fields)


def explanation(fields: dict[str, Any], text: str) -> Explanation:
    return Explanation(
        value=fields.pop("value", None),
        reasons=[Reason(**own) for own in fields.pop("reasons")],
        remedies=[Remedy(**own) for own in fields.pop("remedies")],
        history=[happening(own) for own in fields.pop("history")],
        text=text.rstrip(),
        **fields,
    )
