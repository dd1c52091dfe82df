// Puts a board on the screen: makes it fit, joins what is joined, and has the cards that have moved travel there.

import { allZones, Board } from "./board.js";
import { fill, part } from "./dom.js";
import { drawJoins } from "./joins.js";
import { shared } from "./link.js";
import { placesOf, travel } from "./travel.js";

const [SMALLEST, LARGEST, HALVINGS] = [0.42, 1.3, 5];
/** Cards grow again only if they can by so much. */
const GROWTH = 1.12;

/** @type {{ view: BoardView, aim: Step["aim"] } | null} */
let shown = null;
let scale = LARGEST;

/**
 * Cards shrink until the table fits, but not beyond reading. Past that the other seats scroll, and the rest stays.
 * @param {boolean} mayGrow While a story is told they only shrink, so that the table does not breathe.
 * @returns {void}
 */
export function fit(mayGrow = true) {
  const board = part("board");
  const fits = (/** @type {number} */ trial) => {
    board.style.setProperty("--scale", String(trial));
    return board.scrollHeight <= board.clientHeight + 1 && board.scrollWidth <= board.clientWidth + 1;
  };
  board.classList.remove("cramped");
  // A scroll bar that one trial brings would take room from the next.
  board.style.overflow = "hidden";
  const hasRoom = () =>
    [...board.children].reduce((sum, row) => sum + row.clientHeight, 0) * GROWTH < board.clientHeight;
  const isRight =
    fits(scale) && (!mayGrow || scale === LARGEST || !hasRoom() || !fits(Math.min(scale * GROWTH, LARGEST)));
  if (!isRight) {
    let [low, high] = [SMALLEST, mayGrow ? LARGEST : scale];
    if (!fits(low)) high = low;
    else if (high > scale && fits(high)) low = high;
    for (let halving = 0; halving < HALVINGS && low < high; halving++) {
      const middle = (low + high) / 2;
      if (fits(middle)) low = middle;
      else high = middle;
    }
    scale = low;
  }
  board.classList.toggle("cramped", !fits(scale));
  board.style.overflow = "";
  join();
}

/** @returns {void} */
export function join() {
  drawJoins(shown?.view.joins ?? [], shown?.aim ?? null);
}

/**
 * @param {HTMLElement} cover
 * @returns {void}
 */
export function showCover(cover) {
  shown = null;
  fill(part("board"), cover);
  join();
}

/**
 * @param {BoardView} view
 * @param {Record<string, Face>} faces
 * @param {Scene | null} scene
 * @param {{ travels?: boolean, aim?: Step["aim"] }} manner
 * @returns {void}
 */
export function showBoard(view, faces, scene, { travels = false, aim = null } = {}) {
  const before = travels && shown && placesOf(allZones(shown.view));
  shown = { view, aim };
  fill(part("board"), ...new Board(view, faces, scene).draw(shared.table?.viewer ?? ""));
  fit(scene !== null);
  if (before) travel(before, placesOf(allZones(view)));
}

/** @returns {BoardView | undefined} */
export function boardShown() {
  return shown?.view;
}
