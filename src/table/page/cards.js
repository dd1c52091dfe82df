// The faces of cards.

import { chip, make, spaced } from "./dom.js";
import { imageAddress } from "./line.js";
import { named, shared } from "./link.js";

const SUITS = new Map([
  ["Clubs", "♣"],
  ["Diamonds", "♦"],
  ["Hearts", "♥"],
  ["Spades", "♠"],
]);
const HUES = new Map(Object.entries({ Red: 25, Orange: 55, Yellow: 95, Green: 145, Blue: 255, Purple: 305 }));
const RANKS = "Two Three Four Five Six Seven Eight Nine Ten Jack Queen King Ace".split(" ");
/** A card's face has all its numbers and all that has changed, and so many other values. The rest are in its note. */
const MOST_WORDS = 2;

/** @type {Set<string>} Of the numbers on all the cards that have been drawn. */
const numberNames = new Set();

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
 * @param {Stat} stat
 * @returns {boolean}
 */
function isNumber([, value]) {
  return /^-?[\d.]+$/.test(value);
}

/**
 * The numbers come first, in their printed order.
 * @param {Card} card
 * @param {Face} face
 * @returns {{ stat: Stat, isChanged: boolean }[]}
 */
function values(card, face) {
  const printed = face.stats.filter(([, value]) => value && !pips(face));
  const changed = new Set(card.changes.map(([name]) => name));
  const all = [...new Map([...printed, ...card.changes])].map((stat) => ({ stat, isChanged: changed.has(stat[0]) }));
  return all.toSorted((a, b) => Number(isNumber(b.stat)) - Number(isNumber(a.stat)));
}

/**
 * Its initials or its first letters, as few as tell it from the other numbers' names.
 * @param {string} name
 * @returns {string}
 */
function shortName(name) {
  const words = name.split(" ");
  if (words.length > 1) return words.map((word) => word[0].toUpperCase()).join("");
  const others = [...numberNames].filter((other) => other !== name);
  let length = 2;
  while (length < name.length - 1 && others.some((other) => other.startsWith(name.slice(0, length)))) length++;
  return length + 1 >= name.length ? name : name.slice(0, length);
}

/**
 * @param {Record<string, Face>} faces
 * @returns {void}
 */
export function learnNames(faces) {
  for (const stat of Object.values(faces).flatMap((face) => face.stats)) if (isNumber(stat)) numberNames.add(stat[0]);
}

/**
 * A small card has room only for the start of a number's name.
 * @param {{ stat: Stat, isChanged: boolean }} value
 * @returns {HTMLElement}
 */
function badge({ stat, isChanged }) {
  const [name, classes] = [spaced(stat[0]).replace(/^Is /, ""), isChanged ? "changed" : ""];
  if (stat[1] === "true") return make("span", `chip flag ${classes}`, name);
  if (!isNumber(stat)) return chip([name, named(stat[1])], `word ${classes}`);
  const label = make("span", "label", make("span", "long", name));
  label.dataset.short = shortName(name);
  return make("span", `chip number ${classes}`, label, make("b", "", stat[1]));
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
 * A card that has the name of a colour among its values is drawn in it.
 * @param {Face} face
 * @returns {number | undefined}
 */
function colourOf(face) {
  return face.stats.map(([, value]) => HUES.get(value)).find((own) => own !== undefined);
}

/**
 * @param {string} card
 * @returns {HTMLImageElement | null}
 */
function artOf(card) {
  const { art = [], artEdition = 0 } = shared.latest ?? {};
  if (!art.includes(card)) return null;
  const image = Object.assign(make("img", ""), { alt: "", src: imageAddress(card, artEdition) });
  image.addEventListener("error", () => image.remove());
  return image;
}

/**
 * @param {HTMLElement} element
 * @param {Card} card
 * @param {Face} face
 * @param {string[]} joined The values that a line shows.
 * @returns {void}
 */
export function paint(element, card, face, joined) {
  const standard = pips(face);
  const all = values(card, face).filter(({ stat }) => !joined.includes(stat[0]));
  const words = all.filter(({ stat, isChanged }) => !isChanged && !isNumber(stat)).slice(MOST_WORDS);
  const chips = make("span", "values", ...all.filter((value) => !words.includes(value)).map(badge));
  const image = artOf(card.name);
  element.dataset.name = card.name;
  if (standard) {
    const corner = (/** @type {string} */ classes) =>
      make("span", classes, standard.rank, make("i", "", standard.suit));
    element.classList.add("standard", /[♥♦]/.test(standard.suit) ? "red" : "black");
    element.append(corner("corner"), image ?? make("span", "pip", standard.suit), corner("corner far"), chips);
    element.ariaLabel = `${new Map(face.stats).get("Rank")} of ${new Map(face.stats).get("Suit")}`;
    return;
  }
  element.style.setProperty("--hue", String(colourOf(face) ?? hue(face.types[0] ?? card.name)));
  element.classList.toggle(
    "plain",
    face.stats.some(([, value]) => value === "White" || value === "Black"),
  );
  const initial = make("span", "", card.name.length <= 2 ? card.name : [...card.name][0]);
  initial.ariaHidden = "true";
  const types = make("span", "types", face.types.map(spaced).join(" · "));
  element.append(
    make("span", "name", card.name),
    types,
    make("span", image ? "art pictured" : "art", image ?? initial),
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
    artOf(card.name),
    card.text && make("p", "", card.text),
    card.token === null && make("small", "", "You cannot see it, but you know that it is here."),
    make("span", "values", ...values(card, face).map(badge)),
  );
}
