// Draws each table that the session sends, and takes the keys and the clicks that are about the whole page.

import { showNewGame, showNoteForm, showScenario, warnOfScenario } from "./dialogs.js";
import { fill, part } from "./dom.js";
import { drawFrame, drawStatus } from "./frame.js";
import { showHint } from "./hint.js";
import { listen, send } from "./line.js";
import { act, ask, connect, post, shared } from "./link.js";
import { choose, chosen } from "./pointing.js";
import { drawCover, drawPrompt } from "./prompt.js";
import { drawSide } from "./side.js";
import { fit, join, showBoard, showCover } from "./stage.js";
import { caption, receive, skip } from "./story.js";
import { hide } from "./why.js";

/** A click within so long and so near of the one before is the second half of a double click. */
const DOUBLE_CLICK = { time: 500, distance: 16 };

const designer = /** @type {HTMLInputElement} */ (part("designer"));
const file = /** @type {HTMLInputElement} */ (part("file"));
/** Whether the last thing done was by keyboard, so that the focus should follow the game. */
let isTyping = false;
let lastClick = { x: 0, y: 0, time: -Infinity };

/** @returns {HTMLElement[]} */
function playable() {
  return [...document.querySelectorAll(".playable")].filter((element) => element instanceof HTMLElement);
}

/**
 * @param {boolean} travels
 * @returns {void}
 */
function draw(travels) {
  const { table } = shared;
  if (!table) return;
  hide();
  const focused = document.activeElement instanceof HTMLElement ? document.activeElement : undefined;
  drawStatus(table);
  caption(table.scene?.log ?? []);
  fill(part("prompt"), ...drawPrompt(table));
  fill(part("side"), ...drawSide(table));
  if (table.scene) showBoard(table.scene, table.scene.faces, table.scene, { travels });
  else showCover(drawCover(table));
  document.getElementById("log")?.scrollTo({ top: Number.MAX_SAFE_INTEGER });
  if ((isTyping || focused instanceof HTMLInputElement) && document.activeElement === document.body) {
    // A lit card gets the focus only when asked for, so that a second Enter plays nothing by accident.
    const key = focused?.dataset.key;
    const same = key && document.querySelector(`[data-key="${CSS.escape(key)}"]:not(.playable, .chosen, .picked)`);
    const next = chosen().length > 0 || (table.handOver && table.scene) ? playable()[0] : undefined;
    (same instanceof HTMLElement ? same : next)?.focus({ preventScroll: true });
  }
}

/**
 * The second half of a double click must not act on what the first half brought. While a story is told, a click skips it.
 * @param {MouseEvent} event
 * @returns {void}
 */
function guardClick(event) {
  const { clientX: x, clientY: y, timeStamp: time, detail, target } = event;
  if (!(target instanceof Element) || !target.closest("#felt, #prompt, #recent, #undo") || target.closest("input"))
    return;
  const isNear = Math.hypot(x - lastClick.x, y - lastClick.y) < DOUBLE_CLICK.distance;
  const isSecond = detail > 0 && isNear && (detail === 2 || time - lastClick.time < DOUBLE_CLICK.time);
  const skips = shared.isTelling && !target.closest("#pause, #undo");
  if (detail > 0) lastClick = { x, y, time };
  if (skips && !isSecond) skip();
  if (!isSecond && !skips) return;
  event.stopPropagation();
  event.preventDefault();
}

/** @returns {void} */
function undo() {
  if (shared.latest?.canUndo) ask("undo", { version: shared.latest.version });
}

/**
 * @param {KeyboardEvent} event
 * @returns {void}
 */
function takeKey(event) {
  isTyping = true;
  if (document.querySelector("dialog[open]") || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target instanceof HTMLTextAreaElement) return;
  if (event.repeat && event.key === "Enter") event.preventDefault();
  if (event.target instanceof HTMLInputElement && event.target.type !== "checkbox") return;
  if (event.key === "Escape") {
    if (part("why").contains(document.activeElement)) hide();
    else if (shared.isTelling) skip();
    else if (chosen().length === 0 && shared.table?.scene?.canCancel) act("cancel");
    else choose([]);
  } else if (event.key.toLowerCase() === "u" && !event.repeat) {
    undo();
  } else if (event.key.toLowerCase() === "h" && !event.repeat) {
    showHint();
  } else if (event.key === "ArrowLeft" || event.key === "ArrowRight") {
    const all = playable();
    const at = all.findLastIndex((element) => element.matches(":focus"));
    all.at(event.key === "ArrowRight" ? (at + 1) % all.length : Math.max(at, 0) - 1)?.focus();
    event.preventDefault();
  }
}

shared.redraw = () => {
  if (!shared.isTelling) draw(false);
};
new ResizeObserver(() => fit()).observe(part("felt"));
part("board").addEventListener("scroll", join, { capture: true });
document.addEventListener("click", guardClick, { capture: true });
document.addEventListener("keydown", takeKey);
document.addEventListener("pointerdown", () => {
  isTyping = false;
});
part("undo").addEventListener("click", undo);
part("drawer").addEventListener("click", () => {
  const isOpen = document.body.classList.toggle("drawer-open");
  part("drawer").ariaExpanded = String(isOpen);
  fill(part("drawer"), isOpen ? "Table" : "Menu");
  document.getElementById("log")?.scrollTo({ top: Number.MAX_SAFE_INTEGER });
});
part("hint").addEventListener("click", showHint);
part("note").addEventListener("click", showNoteForm);
part("new").addEventListener("click", () => shared.latest && showNewGame(shared.latest));
part("save").addEventListener("click", () => ask("save"));
part("load").addEventListener("click", () => file.click());
part("scenario").addEventListener("click", () => (shared.latest?.designer ? showScenario() : warnOfScenario()));
designer.addEventListener("change", () => ask("designer", { on: designer.checked }));
file.addEventListener("change", async () => {
  if (file.files?.[0]) await post("load", file.files[0]);
  file.value = "";
});

connect(send);
listen((message, isFresh) => {
  shared.latest = message.table;
  drawFrame(message.table, isFresh);
  receive(message, isFresh, draw);
});
