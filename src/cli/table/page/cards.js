// The faces of cards.

import { chip, make, spaced } from "./dom.js";

const SUITS = new Map([
  ["Clubs", "♣"],
  ["Diamonds", "♦"],
  ["Hearts", "♥"],
  ["Spades", "♠"],
]);
const RANKS = "Two Three Four Five Six Seven Eight Nine Ten Jack Queen King Ace".split(" ");
/** A card's face has room for so many of its values. The rest are in its note. */
const MOST_CHIPS = 4;

/**
 * The rank and suit of a card from the standard deck.
 * @param {Face} face
 * @returns {{ rank: string, suit: string } | null}
 */
export function pips(face) {
  const printed = new Map(face.stats);
  const [place, suit] = [RANKS.indexOf(printed.get("Rank") ?? ""), SUITS.get(printed.get("Suit") ?? "")];
  if (place < 0 || !suit) return null;
  // The selector asks for the plain sign, and not an emoji.
  return { rank: place <= 8 ? String(place + 2) : RANKS[place][0], suit: `${suit}\u{fe0e}` };
}

/**
 * @param {Card} card
 * @param {Face} face
 * @returns {HTMLElement[]}
 */
function values(card, face) {
  const changed = new Set(card.changes.map(([name]) => name));
  const printed = face.stats.filter(([name, value]) => !changed.has(name) && value && !pips(face));
  // Numbers matter most, and a face has no room for everything.
  printed.sort(([, a], [, b]) => Number(Number.isNaN(Number(a))) - Number(Number.isNaN(Number(b))));
  /** @type {(stat: Stat) => Stat} */
  const short = ([name, value]) => [name, value === "true" ? "" : value];
  return [...card.changes.map((stat) => chip(short(stat), "changed")), ...printed.map((stat) => chip(short(stat)))];
}

/**
 * Cards of one type share a colour.
 * @param {string} type
 * @returns {number}
 */
function hue(type) {
  return [...type].reduce((sum, letter) => (sum * 47 + (letter.codePointAt(0) ?? 0) * 11) % 360, 200);
}

/**
 * @param {HTMLElement} element
 * @param {Card} card
 * @param {Face} face
 * @returns {void}
 */
export function paint(element, card, face) {
  const standard = pips(face);
  const chips = make("span", "values", ...values(card, face).slice(0, MOST_CHIPS));
  element.dataset.name = card.name;
  if (standard) {
    const corner = (/** @type {string} */ classes) =>
      make("span", classes, standard.rank, make("i", "", standard.suit));
    element.classList.add("standard", /[♥♦]/.test(standard.suit) ? "red" : "black");
    element.append(corner("corner"), make("span", "pip", standard.suit), corner("corner far"), chips);
    element.ariaLabel = `${new Map(face.stats).get("Rank")} of ${new Map(face.stats).get("Suit")}`;
    return;
  }
  element.style.setProperty("--hue", String(hue(face.types[0] ?? card.name)));
  const initial = make("span", "", [...card.name][0]);
  initial.ariaHidden = "true";
  const types = make("span", "types", face.types.map(spaced).join(" · "));
  element.append(
    make("span", "name", card.name),
    types,
    make("span", "art", initial),
    make("span", "text", card.text),
    chips,
  );
}

/**
 * All that a card says, for its note.
 * @param {Card} card
 * @param {Face} face
 * @returns {HTMLElement | null}
 */
export function inFull(card, face) {
  if (pips(face) && !card.text && card.changes.length === 0 && card.token !== null) return null;
  return make(
    "div",
    "about",
    make("strong", "", card.name),
    make("small", "", face.types.map(spaced).join(" · ")),
    card.text && make("p", "", card.text),
    card.token === null && make("small", "", "You cannot see it, but you know that it is here."),
    make("span", "values", ...values(card, face)),
  );
}
