// One zone and its cards, in the shape that the game gives it.

import { showPast } from "./answers.js";
import { inFull, paint } from "./cards.js";
import { button, make, spaced } from "./dom.js";
import { act, shared } from "./link.js";
import { explain, keepQuiet } from "./why.js";

/** @typedef {import("./board.js").Board} Board */

/** A hidden hand is drawn as at most so many backs. */
const MOST_BACKS = 13;
/** Of a zone that is drawn place by place, only so many are. */
const MOST_PLACES = 60;

/** @type {Map<string, boolean>} The piles that have been spread out or gathered by hand, or because moves take from them. */
const isSpread = new Map();

/**
 * @param {string} owner
 * @param {Zone} zone
 * @returns {string}
 */
export function zoneKey(owner, zone) {
  return [owner, zone.parent, zone.name].filter(Boolean).join(" ");
}

/**
 * @param {Board} board
 * @param {Zone} zone
 * @param {string} owner
 * @param {string} name
 * @returns {HTMLElement}
 */
export function drawZone(board, zone, owner, name = spaced(zone.name.replace(/^.*\((.*)\)$/, "$1"))) {
  const key = zoneKey(owner, zone);
  const isLit = (/** @type {Card} */ card) =>
    card.token !== null && (board.first.has(card.token) || board.next.has(card.token));
  const top = zone.cards.filter((card) => card.token !== null && card.depth === 0);
  const mustSpread = zone.cards.some((card) => (isLit(card) || card.picked) && !top.includes(card));
  // A supply stays spread out between one's turns, and a pile that an effect picks from does not.
  if (zone.shape === "pile" && mustSpread && !board.scene?.prompt) isSpread.set(key, true);
  const shape = zone.shape === "pile" && (mustSpread || isSpread.get(key)) ? "spread" : zone.shape;
  const slots =
    shape === "row" || shape === "column" ? byPlace(board, zone, key) : inOrder(board, zone, key, shape, top);
  const row = make("div", `cards ${shape}`, ...slots);
  row.classList.toggle("thick", shape === "pile" && zone.size > 1);
  row.style.setProperty("--count", String(Math.max(zone.size, 1)));

  const label = make("span", "", name, zone.size > 1 && make("b", "", String(zone.size)));
  const canSpread = zone.shape === "pile" && !mustSpread && (zone.cards.length > top.length || shape === "spread");
  const toggle = () => {
    isSpread.set(key, shape === "pile");
    shared.redraw();
  };
  const heading = canSpread ? button("zone-name", label, toggle) : make("span", "zone-name", label);
  heading.dataset.key = `${key} name`;
  if (canSpread) heading.ariaExpanded = String(shape !== "pile");
  const element = make("div", zone.size === 0 ? "zone empty" : "zone", row, heading);
  element.dataset.zone = key;
  element.classList.toggle(
    "minor",
    zone.size > 0 &&
      !zone.cards.some(isLit) &&
      (shape === "pile" || (zone.cards.length === 0 && shape !== "row" && shape !== "column")),
  );

  const holdsChosen = zone.cards.some((card) => card.token !== null && board.path.includes(card.token));
  const holdsLit = zone.cards.some((card) => card.token !== null && board.next.has(card.token));
  const isTarget = board.wantsZone ? !holdsChosen : board.next.has(zone.token) && !holdsLit && !holdsChosen;
  if (isTarget) {
    const target = make("button", "target");
    target.ariaLabel = target.dataset.key = key;
    board.pointAt(target, zone.token, true);
    element.append(target);
  }
  return element;
}

/**
 * @param {HTMLElement} card
 * @param {number} count
 * @returns {HTMLElement}
 */
function slot(card, count = 1) {
  return make("span", "slot", card, count > 1 && make("b", "count", `×${count}`));
}

/**
 * A hand of the standard deck is sorted, unless the game sorts it.
 * @param {Board} board
 * @param {Zone} zone
 * @param {string} key
 * @param {Zone["shape"]} shape
 * @param {Card[]} top
 * @returns {HTMLElement[]}
 */
function inOrder(board, zone, key, shape, top) {
  const back = () => slot(make("span", "card back"));
  if (shape === "pile") return zone.size === 0 ? [] : [top[0] ? slot(drawCard(board, top[0], zone, key)) : back()];
  const place = (/** @type {Card} */ card) =>
    zone.isHand && !zone.isSorted ? (board.faces[card.name].pips?.order ?? 0) : 0;
  const cards = zone.cards.toSorted((a, b) => place(a) - place(b));
  const faces = cards.map((card, at) => slot(drawCard(board, card, zone, `${key} ${at}`), card.count));
  if (shape === "spread") return zone.hidden > 0 ? [slot(make("span", "card back"), zone.hidden), ...faces] : faces;
  return [...Array.from({ length: Math.min(zone.hidden, MOST_BACKS) }, back), ...faces];
}

/**
 * Every place of a zone, with what has been pointed out about it, and the gaps that a move may name.
 * @param {Board} board
 * @param {Zone} zone
 * @param {string} key
 * @returns {HTMLElement[]}
 */
function byPlace(board, zone, key) {
  const hints = new Map(zone.hints);
  const isOpen = (/** @type {Token | undefined} */ token) =>
    token !== undefined && (board.first.has(token) || board.next.has(token) || board.path.includes(token));
  const gap = (/** @type {number} */ at) => {
    if (!board.next.has(zone.gaps[at])) return [];
    const element = make("button", "gap");
    element.ariaLabel = element.dataset.key = `${key}, gap ${at + 1}`;
    board.pointAt(element, zone.gaps[at], false);
    return [element];
  };
  const place = (/** @type {unknown} */ _, /** @type {number} */ depth) => {
    const [card, token] = [zone.cards.find((own) => own.depth === depth), zone.places[depth]];
    let element = make(isOpen(token) ? "button" : "span", "card back");
    if (card) element = drawCard(board, card, zone, `${key} ${depth}`, isOpen(token) ? token : card.token);
    else if (isOpen(token)) board.pointAt(element, token, false);
    if (!card && isOpen(token)) element.ariaLabel = element.dataset.key = `${key}, card ${depth + 1}`;
    const whole = slot(element);
    if (hints.has(depth))
      whole.append(make("small", "hint", ...(hints.get(depth) ?? []).map((fact) => make("span", "", brief(fact)))));
    return [...gap(depth), whole];
  };
  const slots = [...Array.from({ length: Math.min(zone.size, MOST_PLACES) }, place).flat(), ...gap(zone.size)];
  return zone.shape === "column" ? slots.toReversed() : slots;
}

/**
 * "Colour is not Red" to "not Red".
 * @param {string} fact
 * @returns {string}
 */
function brief(fact) {
  return /\d$/.test(fact) ? fact : fact.replace(/^\S+ is /, "");
}

/**
 * @param {Board} board
 * @param {Card} card
 * @param {Zone} zone
 * @param {string} key
 * @param {Token | null} token
 * @returns {HTMLElement}
 */
function drawCard(board, card, zone, key, token = card.token) {
  const [face, element] = [board.faces[card.name], make("button", "card")];
  const joined = board.view.joins.filter(([from]) => from === card.token).map(([, label]) => label);
  const about = () => inFull(card, face);
  paint(element, card, face, joined);
  element.dataset.key = key;
  element.addEventListener("contextmenu", (event) => {
    event.preventDefault();
    const isTouch = event instanceof PointerEvent && event.pointerType === "touch";
    if (!isTouch) showPast(card.name, card.name);
  });
  if (card.picked && token !== null) {
    element.classList.add("picked");
    element.ariaPressed = "true";
    element.dataset.token = String(token);
    explain(element, null, about);
    element.addEventListener("click", () => {
      keepQuiet();
      act("put_back", { pointed: token });
    });
  } else if (token === null) {
    element.classList.add("remembered");
    element.addEventListener("click", explain(element, null, about));
  } else {
    const isInReach = board.path.length === 0 || (!board.wantsZone && !zone.isHand);
    board.pointAt(element, token, isInReach && board.scene?.takesCards === true, () =>
      board.wantsZone ? null : about(),
    );
  }
  return element;
}
