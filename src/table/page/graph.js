// The phase graph. States run down the middle; a jump forward bows to the right, and a way back to the left.

import { spaced } from "./dom.js";

const [WIDTH, BOX, HEIGHT, ROW] = [280, 132, 20, 32];

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {(Element | string)[]} children
 * @returns {Element}
 */
function shape(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.append(...children);
  return element;
}

/**
 * In the order in which play first reaches them, with the end last.
 * @param {Graph} graph
 * @returns {string[]}
 */
function inOrder({ states, transitions }) {
  const reached = new Set(states.slice(0, 1));
  for (const state of reached) {
    for (const { from, to } of transitions) if (from === state && to !== "End") reached.add(to);
  }
  return [...new Set([...reached, ...states])];
}

/**
 * @param {Graph} graph
 * @param {string} phase
 * @returns {Element}
 */
export function drawGraph(graph, phase) {
  const states = inOrder(graph);
  const middle = (/** @type {string} */ state) => states.indexOf(state) * ROW + ROW / 2;
  const edges = graph.transitions.map(({ from, to, when }) => {
    const [start, end] = [middle(from), middle(to)];
    const side = end > start ? 1 : -1;
    const edge = WIDTH / 2 + (side * BOX) / 2;
    const bow = edge + side * Math.min(90, 18 + Math.abs(end - start) / 4);
    const straight = `M${WIDTH / 2} ${start + HEIGHT / 2}V${end - HEIGHT / 2}`;
    const d =
      end - start === ROW ? straight : `M${edge} ${start - 3}C${bow} ${start - 3} ${bow} ${end + 3} ${edge} ${end + 3}`;
    const title = shape("title", {}, `${from} to ${to}${when ? ` when ${when}` : ""}`);
    return shape("path", { d, class: from === phase ? "edge live" : "edge", "marker-end": "url(#arrow)" }, title);
  });
  const nodes = states.map((state) => {
    const box = shape("rect", {
      x: (WIDTH - BOX) / 2,
      y: middle(state) - HEIGHT / 2,
      width: BOX,
      height: HEIGHT,
      rx: 10,
    });
    const label = shape("text", { x: WIDTH / 2, y: middle(state) + 4 }, spaced(state));
    return shape("g", { class: state === phase ? "state live" : "state" }, box, label);
  });
  const head = { id: "arrow", viewBox: "0 0 6 6", refX: 6, refY: 3, markerWidth: 5, markerHeight: 5, orient: "auto" };
  const arrow = shape("marker", head, shape("path", { d: "M0 0 6 3 0 6z" }));
  const frame = { viewBox: `0 0 ${WIDTH} ${states.length * ROW}`, class: "graph", role: "img" };
  return shape(
    "svg",
    { ...frame, "aria-label": `The phase graph. The game is in ${phase}.` },
    arrow,
    ...edges,
    ...nodes,
  );
}
