// Lines from attackers, blockers and entries on the stack to what they are aimed at.

import { fill, part, spaced } from "./dom.js";

const SVG = "http://www.w3.org/2000/svg";

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @returns {SVGElement}
 */
function shape(tag, attributes) {
  const element = document.createElementNS(SVG, tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  return element;
}

/**
 * Where the line from the middle of one box to the middle of another leaves the first.
 * @param {DOMRect} box
 * @param {DOMRect} other
 * @returns {[number, number]}
 */
function edge(box, other) {
  const frame = part("joins").getBoundingClientRect();
  const [x, y] = [box.left + box.width / 2, box.top + box.height / 2];
  const [across, down] = [other.left + other.width / 2 - x, other.top + other.height / 2 - y];
  const share = 0.8 * Math.min(box.width / 2 / Math.abs(across), box.height / 2 / Math.abs(down), 1);
  return [x + across * share - frame.left, y + down * share - frame.top];
}

/**
 * @param {Token} from
 * @param {string} label
 * @param {Token} to
 * @returns {SVGElement | null}
 */
function line(from, label, to) {
  const [start, end] = [from, to].map((token) =>
    document.querySelector(`#board [data-token="${token}"]`)?.getBoundingClientRect(),
  );
  if (!start || !end) return null;
  const [[x1, y1], [x2, y2]] = [edge(start, end), edge(end, start)];
  const turn = (Math.atan2(y2 - y1, x2 - x1) * 180) / Math.PI;
  const words = shape("text", { x: (x1 + x2) / 2, y: (y1 + y2) / 2 });
  words.textContent = spaced(label);
  const group = shape("g", { class: "join", "data-from": from, "data-to": to });
  const head = shape("path", { d: "M2 0L-11 -6L-11 6Z", transform: `translate(${x2} ${y2}) rotate(${turn})` });
  group.append(shape("line", { x1, y1, x2, y2 }), head, words);
  return group;
}

/**
 * Two cards that each name the other get one line.
 * @param {BoardView["joins"]} joins
 * @param {Step["aim"]} aim
 * @returns {void}
 */
export function drawJoins(joins, aim) {
  const isFirst = (/** @type {BoardView["joins"][0]} */ [from, , to], /** @type {number} */ at) =>
    !joins.slice(0, at).some(([a, , b]) => (a === to && b === from) || (a === from && b === to));
  fill(part("joins"), ...joins.filter(isFirst).map((join) => line(...join)), aim && line(aim[0], "", aim[1]));
}
