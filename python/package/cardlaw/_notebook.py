"""A position in a notebook. Every text of the game is escaped, and the styles suit a light or a dark page."""

from html import escape
from typing import Any

from cardlaw._native import Position

Json = dict[str, Any]

MOST_CARDS = 60
MOST_MOVES = 30
LATEST_LINES = 8

CARD = "display:inline-block;margin:2px;padding:2px 7px;border:1px solid #888;border-radius:5px"
CELL = "text-align:left;vertical-align:top;padding:2px 8px"
FAINT = "opacity:.65"


def stats(values: dict[str, str]) -> str:
    return escape(", ".join(f"{name} {value}" for name, value in values.items()))


def faint(html: str) -> str:
    return f'<span style="{FAINT}">{html}</span>' if html else ""


def first(parts: list[str], most: int) -> list[str]:
    return parts[:most] + [faint(f"and {len(parts) - most} more")] * (len(parts) > most)


def zone_row(zone: Json, texts: dict[str, str]) -> str:
    def pile(own: Json) -> str:
        count = f" ×{own['count']}" if own["count"] > 1 else ""
        words = f"{escape(own['name'])}{count} {faint(stats(own['changes']))}"
        return f'<span style="{CARD}" title="{escape(texts[own["name"]])}">{words}</span>'

    cards = first([pile(own) for own in zone["piles"]], MOST_CARDS)
    if zone["hidden"]:
        cards.append(f'<span style="{CARD};border-style:dashed;{FAINT}">{zone["hidden"]} hidden</span>')
    cards += [faint(escape(f"#{hint['depth'] + 1}: {'; '.join(hint['facts'])}")) for hint in zone.get("hints", [])]
    name = escape(".".join(filter(None, [zone["parent"], zone["name"]])))
    return f'<tr><td style="{CELL}">{name}</td><td style="{CELL}">{" ".join(cards)}</td></tr>' if cards else ""


def section(heading: str, holder: Json, texts: dict[str, str]) -> str:
    top = f'<tr><th style="{CELL}">{escape(heading)}</th><td style="{CELL}">{stats(holder["stats"])}</td></tr>'
    return top + "".join(zone_row(zone, texts) for zone in holder["zones"])


class Table:
    """One seat's view of a position, as it was when this was made."""

    def __init__(self, position: Position, seat: int) -> None:
        view = position.view(seat)
        texts = {card["name"]: card["description"] for card in position.game.cards}
        rows = section("Table", view, texts) + "".join(section(own["player"], own, texts) for own in view["seats"])
        if position.player == seat:
            moves = first([f"<code>{escape(move.text)}</code>" for move in position.legal_moves()], MOST_MOVES)
            turn = f"{escape(view['prompt'] or 'your move')}: {' '.join(moves)}"
        elif position.is_over:
            winners = " and ".join(f"P{winner + 1}" for winner in position.winners) or "nobody"
            turn = f"won by {winners}" if position.status == "finished" else f"the game has {position.status}"
        else:
            turn = f"{view['deciding']} decides"
        stack = [f"On the stack: {entry}" for entry in view["stack"]]
        lines = "<br>".join(escape(line) for line in view["log"][-LATEST_LINES:] + stack)
        heading = f"<b>{escape(position.game.name)}</b>, as {view['player']} sees it: {escape(view['phase'])}"
        self._html = f"<div><p>{heading}</p><table>{rows}</table><p>{faint(lines)}</p><p>{turn}</p></div>"
        self._text = position.table(seat)

    def _repr_html_(self) -> str:
        return self._html

    def __repr__(self) -> str:
        return self._text
