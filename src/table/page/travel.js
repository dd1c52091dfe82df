// Cards that travel. The page is told nothing that follows one card, so it pairs what has left a zone with what has
// come to another, by name where it can.

import { make } from "./dom.js";

export const TRAVEL_TIME = 280;
const MOST_FLIGHTS = 28;
/** All the cards of one step set out within so long. */
const STAGGER = 120;

/** @typedef {{ zone: string, name: string | null, box: DOMRect, element: HTMLElement | null }} Place */

/**
 * Where each card is drawn now. One that is not known has no name, and one under others is where its zone is.
 * @param {[key: string, zone: Zone][]} zones
 * @returns {Place[]}
 */
export function placesOf(zones) {
  return zones.flatMap(([key, zone]) => {
    const own = document.querySelector(`#board [data-zone="${CSS.escape(key)}"] .cards`);
    const seat = document.querySelector(`#board [data-seat="${CSS.escape(key.split(" ")[0])}"]`);
    const area = (
      own?.checkVisibility() ? own : (seat ?? document.querySelector("#board .middle"))
    )?.getBoundingClientRect();
    if (!area) return [];
    const drawn = [...(own?.querySelectorAll(".card") ?? [])]
      .filter((card) => card instanceof HTMLElement)
      .toReversed();
    const place = (/** @type {string | null} */ name, /** @type {number} */ count) => {
      const alike = drawn.filter((card) => (card.dataset.name ?? null) === name);
      return Array.from({ length: count }, (_, at) => {
        const element = alike[Math.min(at, alike.length - 1)] ?? null;
        return { zone: key, name, element, box: (element ?? drawn[0])?.getBoundingClientRect() ?? area };
      });
    };
    const counts = new Map();
    for (const card of zone.cards) counts.set(card.name, (counts.get(card.name) ?? 0) + card.count);
    return [
      ...[...counts].flatMap(([name, count]) => place(name, Math.min(count, 200))),
      ...place(null, Math.min(zone.hidden, 200)),
    ];
  });
}

/**
 * Takes from both lists the pairs that have the same key.
 * @param {Place[]} before
 * @param {Place[]} after
 * @param {(place: Place) => string | null} keyOf
 * @returns {[Place, Place][]}
 */
function pairUp(before, after, keyOf) {
  /** @type {Map<string | null, Place[]>} */
  const waiting = new Map();
  for (const place of before.splice(0)) waiting.set(keyOf(place), [...(waiting.get(keyOf(place)) ?? []), place]);
  /** @type {[Place, Place][]} */
  const pairs = [];
  for (const place of after.splice(0).toReversed()) {
    const from = keyOf(place) === null ? undefined : waiting.get(keyOf(place))?.pop();
    if (from) pairs.push([from, place]);
    else after.push(place);
  }
  before.push(...[...waiting.values()].flat());
  return pairs;
}

/**
 * @param {Place} from
 * @param {Place} to
 * @param {number} delay
 * @returns {void}
 */
function fly(from, to, delay) {
  const model = (to.name !== null && to.element) || (from.name !== null && from.element) || make("span", "card back");
  const card = /** @type {HTMLElement} */ (model.cloneNode(true));
  card.className = [...model.classList]
    .filter((name) => !["playable", "refused", "chosen", "picked"].includes(name))
    .join(" ");
  const ghost = Object.assign(make("div", "flight", make("span", "slot", card)), { inert: true });
  const width = Math.min(to.element?.offsetWidth ?? (from.element ? from.box.width : 0), 160) || 50;
  ghost.style.setProperty("--width", `${width}px`);
  document.body.append(ghost);
  const at = (/** @type {DOMRect} */ box) => ({
    translate: `${box.left + (box.width - width) / 2}px ${box.top + (box.height - width * 1.38) / 2}px`,
    scale: String(Math.min(box.width / width, 1.6)),
  });
  const flight = ghost.animate([at(from.box), at(to.box)], {
    duration: TRAVEL_TIME,
    delay,
    easing: "ease-in-out",
    fill: "both",
  });
  flight.onfinish = flight.oncancel = () => ghost.remove();
  // A card that lands by itself is not there until it has come.
  if (to.name !== null && !to.element?.closest(".thick, .slot:has(.count)"))
    to.element?.animate({ opacity: [0, 0] }, { duration: TRAVEL_TIME + delay });
}

/**
 * @param {Place[]} before
 * @param {Place[]} after
 * @returns {void}
 */
export function travel(before, after) {
  if (matchMedia("(prefers-reduced-motion: reduce)").matches) return;
  pairUp(before, after, ({ zone, name }) => `${zone}\n${name}`);
  const named = pairUp(before, after, ({ name }) => name);
  // A card that is turned over, or forgotten, stays where it is.
  pairUp(before, after, ({ zone }) => zone);
  const flights = [...named, ...pairUp(before, after, () => "")];
  const shown = flights.filter((_, at) => at % Math.ceil(flights.length / MOST_FLIGHTS) === 0);
  for (const [at, [from, to]] of shown.entries()) fly(from, to, (at * STAGGER) / shown.length);
}

/** @returns {void} */
export function land() {
  for (const animation of document.getAnimations()) animation.finish();
}
