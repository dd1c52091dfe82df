// A move is made by clicking its steps in order: a card, and then perhaps a destination.

import { act, shared } from "./link.js";

/** @type {Token[]} */
let path = [];
let version = 0;

/** @returns {Token[]} What has been clicked so far. */
export function chosen() {
  if (version !== shared.table?.version) path = [];
  version = shared.table?.version ?? 0;
  return path;
}

/**
 * @param {Token[]} start
 * @returns {Move[]}
 */
export function movesFrom(start) {
  return (shared.table?.scene?.moves ?? []).filter((move) =>
    start.every((token, at) => move.steps[at]?.includes(token)),
  );
}

/**
 * @param {Token[]} start
 * @returns {Set<Token>}
 */
export function stepsAfter(start) {
  return new Set(movesFrom(start).flatMap((move) => move.steps[start.length] ?? []));
}

/**
 * @param {string} move
 * @returns {void}
 */
export function play(move) {
  act("play", { move });
}

/**
 * @param {Token[]} tokens
 * @returns {void}
 */
export function choose(tokens) {
  const [only, ...others] = movesFrom(tokens);
  if (tokens.length > 0 && only?.steps.length === tokens.length && others.length === 0) {
    play(only.text);
    return;
  }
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
