// The faces of cards. The session says what each one shows, and this puts it in elements.

import { make } from "./dom.js";
import { imageAddress } from "./line.js";
import { named, shared } from "./link.js";

/** @type {Set<string>} The labels of the numbers on all the cards that have been drawn. */
const numberNames = new Set();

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
  const badges = Object.values(faces).flatMap((face) => face.badges);
  for (const { kind, label } of badges) if (kind === "number") numberNames.add(label);
}

/**
 * @param {Badge} badge
 * @returns {HTMLElement}
 */
function drawBadge({ kind, label, value, isChanged }) {
  const classes = `chip ${kind} ${isChanged ? "changed" : ""}`;
  if (kind !== "number") return make("span", classes, label, value && make("b", "", named(value)));
  // A small card has room only for the start of a number's name.
  const name = make("span", "label", make("span", "long", label));
  name.dataset.short = shortName(label);
  return make("span", classes, name, make("b", "", value));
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
  const badges = (card.badges ?? face.badges).filter((badge) => !badge.isInNote && !joined.includes(badge.property));
  const [{ pips }, image, values] = [face, artOf(card.name), make("span", "values", ...badges.map(drawBadge))];
  element.dataset.name = card.name;
  element.className += ` ${face.classes}`;
  if (pips) {
    const corner = (/** @type {string} */ classes) => make("span", classes, pips.rank, make("i", "", pips.suit));
    element.append(corner("corner"), image ?? make("span", "pip", pips.suit), corner("corner far"), values);
    element.ariaLabel = pips.label;
    return;
  }
  element.style.setProperty("--hue", String(face.hue));
  const initial = make("span", "", face.initial);
  initial.ariaHidden = "true";
  element.append(
    make("span", "name", card.name),
    make("span", "types", face.types),
    make("span", image ? "art pictured" : "art", image ?? initial),
    make("span", "text", card.text),
    values,
  );
}

/**
 * All that a card says, for its note.
 * @param {Card} card
 * @param {Face} face
 * @returns {HTMLElement | null}
 */
export function inFull(card, face) {
  const badges = card.badges ?? face.badges;
  if (face.pips && !card.text && badges.length === 0 && card.token !== null) return null;
  return make(
    "div",
    "about",
    make("strong", "", card.name),
    make("small", "", face.types),
    artOf(card.name),
    card.text && make("p", "", card.text),
    card.token === null && make("small", "", "You cannot see it, but you know that it is here."),
    make("span", "values", ...badges.map(drawBadge)),
  );
}
