// A move is made by clicking its steps in order: a card, and then perhaps a destination.

import { act, shared } from "./link.js";

/** @type {Token[]} */
let path = [];
/** @type {Scene | null | undefined} */
let scene = null;

/** @returns {Token[]} What has been clicked so far. */
export function chosen() {
  if (scene !== shared.table?.scene) path = [];
  scene = shared.table?.scene;
  return path;
}

/** @returns {Move[]} There are none while the table is making a pass for the player. */
function offered() {
  const { scene, passes } = shared.table ?? {};
  return scene && !shared.isTelling && !passes?.isDue ? [...scene.moves, ...scene.ranges] : [];
}

/**
 * A move's own steps, and then the pile or the destination that may be clicked in place of its button.
 * @param {Move} move
 * @returns {Token[][]}
 */
function clicksOf({ steps, pile, destination }) {
  const last = pile ?? destination;
  return last === null ? steps : [...steps, [last]];
}

/**
 * @param {Token[]} start
 * @returns {Move[]}
 */
export function movesFrom(start) {
  return offered().filter((move) => start.every((token, at) => clicksOf(move)[at]?.includes(token)));
}

/**
 * @param {Token[]} start
 * @returns {Set<Token>}
 */
export function stepsAfter(start) {
  return new Set(movesFrom(start).flatMap((move) => clicksOf(move)[start.length] ?? []));
}

/**
 * @param {Token} token
 * @returns {Zone | undefined}
 */
export function zoneOf(token) {
  const { zones = [], seats = [] } = shared.table?.scene ?? {};
  const holds = (/** @type {Zone} */ zone) =>
    zone.cards.some((card) => card.token === token) || zone.places.includes(token) || zone.gaps.includes(token);
  return [...zones, ...seats.flatMap((seat) => seat.zones)].find(holds);
}

/**
 * @param {Zone | undefined} zone
 * @returns {string} The name of the zone that it is a part of, or else its own.
 */
export function wholeOf(zone) {
  return zone?.parent ?? zone?.name ?? "";
}

/**
 * The moves that start with a click in this zone, or in another part of the same one.
 * @param {Zone | undefined} zone
 * @returns {Move[]}
 */
export function movesIn(zone) {
  return offered().filter((move) => move.onCard && wholeOf(zoneOf(move.steps[0][0])) === wholeOf(zone));
}

/**
 * Whether a click in this zone could be taken for more than one thing, so that it must not move by itself.
 * @param {Zone | undefined} zone
 * @returns {boolean}
 */
export function needsConfirming(zone) {
  const verbs = new Set(movesIn(zone).map((move) => (move.isPlay ? "" : move.verb)));
  return verbs.size > 1 || (zone?.isHand === true && offered().some((move) => move.opensSet));
}

/**
 * @param {string} move
 * @param {number} [number]
 * @returns {void}
 */
export function play(move, number) {
  act("play", { move, number });
}

/**
 * @param {Token[]} tokens
 * @returns {void}
 */
export function choose(tokens) {
  const [only, ...others] = movesFrom(tokens);
  const isWhole = tokens.length > 0 && only && others.length === 0 && tokens.length >= only.steps.length && !only.runs;
  if (isWhole && !(tokens.length === 1 && only.onCard && needsConfirming(zoneOf(tokens[0])))) {
    play(only.text);
    return;
  }
  chosen();
  path = tokens;
  shared.redraw();
}

/**
 * @param {Token} token
 * @returns {boolean} Whether the click meant anything.
 */
export function click(token) {
  const sofar = chosen();
  if (stepsAfter(sofar).has(token)) choose([...sofar, token]);
  else if (sofar.includes(token)) choose(sofar.slice(0, sofar.indexOf(token)));
  else if (stepsAfter([]).has(token)) choose([token]);
  else return false;
  return true;
}
