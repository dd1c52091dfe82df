// Draws each table that the server sends, and keeps asking for the next.

import { Board } from "./board.js";
import { showNewGame, showScenario, warnOfScenario } from "./dialogs.js";
import { button, fill, make, part, spaced } from "./dom.js";
import { act, ask, post, shared } from "./link.js";
import { choose, chosen } from "./pointing.js";
import { drawCover, drawPrompt } from "./prompt.js";
import { drawSide } from "./side.js";
import { hide } from "./why.js";

/** Between a bot's moves, and between looks at whether the rules have changed. */
const PAUSE = 450;

const designer = /** @type {HTMLInputElement} */ (part("designer"));
const file = /** @type {HTMLInputElement} */ (part("file"));
/** Whether the last thing done was by keyboard, so that the focus should follow the game. */
let isTyping = false;
/** Whether the cards were hidden at the first of the present run of clicks. */
let wasCovered = false;

/**
 * @param {Table} table
 * @returns {void}
 */
function drawFrame({ title, scene, trouble, canUndo, designer: isDesigner }) {
  document.title = `${title} · cardlaw`;
  fill(part("title"), title);
  const turn =
    scene?.deciding && `${scene.active}'s turn${scene.deciding === scene.active ? "" : `, ${scene.deciding} decides`}`;
  fill(part("status"), scene && make("span", "phase", spaced(scene.phase)), turn);
  part("undo").toggleAttribute("disabled", !canUndo);
  designer.checked = isDesigner;
  if (!trouble) {
    fill(part("trouble"));
    return;
  }
  const headline = make(
    "p",
    "",
    make("strong", "", trouble.headline),
    " The game goes on under the rules that it had.",
  );
  const rewind = trouble.rewinds && button("", "Take the new rules, from just before that move", () => act("rewind"));
  fill(part("trouble"), headline, trouble.details && make("pre", "", trouble.details), rewind);
}

/**
 * The list stays open or shut as the table is drawn again.
 * @param {Table} table
 * @returns {void}
 */
function drawWarnings({ warnings }) {
  part("warnings").hidden = !warnings;
  const amount = warnings?.count === 1 ? "1 warning" : `${warnings?.count} warnings`;
  fill(part("warnings-headline"), warnings && `The game's files may have been misread: ${amount}`);
  fill(part("warnings-details"), warnings?.details);
}

/**
 * The second half of a double click must not act on what the first half hid or showed.
 * @param {MouseEvent} event
 * @returns {void}
 */
function guardCover(event) {
  const isCovered = !shared.table?.scene;
  if (event.detail <= 1) wasCovered = isCovered;
  else if (isCovered !== wasCovered) event.stopPropagation();
}

/** @returns {HTMLElement[]} */
function playable() {
  return [...document.querySelectorAll(".playable")].filter((element) => element instanceof HTMLElement);
}

/**
 * Cards shrink until the table fits, but not beyond reading.
 * @returns {void}
 */
function fit() {
  const board = part("board");
  for (const scale of [1.2, 1.1, 1, 0.92, 0.85, 0.78, 0.72]) {
    board.style.setProperty("--scale", String(scale));
    if (board.scrollHeight <= board.clientHeight) return;
  }
}

shared.redraw = () => {
  const { table } = shared;
  if (!table) return;
  hide();
  const focus = document.activeElement instanceof HTMLElement ? document.activeElement.dataset.key : undefined;
  const board = table.scene && new Board(table.scene);
  drawFrame(table);
  drawWarnings(table);
  fill(part("board"), ...(board?.draw(table.viewer) ?? [drawCover(table)]));
  fill(part("prompt"), ...drawPrompt(table));
  fill(part("side"), ...(board ? drawSide(board) : []));
  fit();
  document.getElementById("log")?.scrollTo({ top: Number.MAX_SAFE_INTEGER });
  if (isTyping && document.activeElement === document.body) {
    // A lit card gets the focus only when asked for, so that a second Enter plays nothing by accident.
    const same = focus && document.querySelector(`[data-key="${CSS.escape(focus)}"]:not(.playable, .chosen)`);
    const next = chosen().length > 0 || (table.handOver && table.scene) ? playable()[0] : undefined;
    (same instanceof HTMLElement ? same : next)?.focus();
  }
};

/**
 * @param {KeyboardEvent} event
 * @returns {void}
 */
function takeKey(event) {
  isTyping = true;
  if (document.querySelector("dialog[open]") || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target instanceof HTMLInputElement && event.target.type === "text") return;
  if (event.key === "Escape") {
    if (part("why").contains(document.activeElement)) hide();
    else choose([]);
  } else if (event.key.toLowerCase() === "u" && shared.table?.canUndo) {
    act("undo");
  } else if (event.key === "ArrowLeft" || event.key === "ArrowRight") {
    const all = playable();
    const at = all.findLastIndex((element) => element.matches(":focus"));
    all.at(event.key === "ArrowRight" ? (at + 1) % all.length : Math.max(at, 0) - 1)?.focus();
    event.preventDefault();
  }
}

window.addEventListener("resize", fit);
document.addEventListener("click", guardCover, { capture: true });
document.addEventListener("keydown", takeKey);
document.addEventListener("pointerdown", () => {
  isTyping = false;
});
part("undo").addEventListener("click", () => act("undo"));
part("new").addEventListener("click", () => shared.table && showNewGame(shared.table));
part("save").addEventListener("click", () => ask("save"));
part("load").addEventListener("click", () => file.click());
part("scenario").addEventListener("click", () => (shared.table?.designer ? showScenario() : warnOfScenario()));
designer.addEventListener("change", () => ask("designer", { on: designer.checked }));
file.addEventListener("change", async () => {
  if (file.files?.[0]) await post("load", file.files[0]);
  file.value = "";
});

for (;;) {
  const shown = shared.table?.version;
  if (shown) await new Promise((resume) => setTimeout(resume, PAUSE));
  // A table that came during the pause gets a whole one of its own.
  if (shown === shared.table?.version) await act(shared.table?.botToMove ? "bot" : "look");
  if (!shared.table) await new Promise((resume) => setTimeout(resume, PAUSE));
}
