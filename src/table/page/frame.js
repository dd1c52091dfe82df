// The header, and the banners above the board.

import { button, fill, make, part, spaced } from "./dom.js";
import { ask, named, notify } from "./link.js";
import { drawCalls } from "./people.js";

/** How many notices this page has been given. */
let notices = 0;
let drawnCalls = "";

/**
 * @param {Trouble | null | undefined} trouble
 * @param {string} outcome
 * @param {number} version
 * @returns {import("./dom.js").Child[]}
 */
function banner(trouble, outcome, version = 0) {
  if (!trouble) return [];
  const { headline, details, rewinds } = trouble;
  const rewind = rewinds && button("", rewinds, () => ask("rewind", { version }));
  return [make("p", "", make("strong", "", headline), ` ${outcome}`), details && make("pre", "", details), rewind];
}

/**
 * This much is drawn as soon as it comes, even while a story is being told.
 * @param {Table} table
 * @param {boolean} isFresh
 * @returns {void}
 */
export function drawFrame(table, isFresh) {
  const { title, role, trouble, scenarioTrouble, warnings, version } = table;
  document.body.dataset.role = role;
  fill(part("title"), title);
  part("undo").toggleAttribute("disabled", !table.canUndo);
  part("hint").toggleAttribute("disabled", !table.scene?.moves.length && !table.scene?.ranges.length);
  /** @type {HTMLInputElement} */ (part("designer")).checked = table.designer;
  fill(
    part("trouble"),
    ...banner(trouble, "The game goes on under the rules that it had.", version),
    ...banner(scenarioTrouble, "Its scenarios are left out. The game's own files loaded."),
  );
  part("warnings").hidden = !warnings;
  fill(
    part("warnings-headline"),
    warnings && `The game's files have ${warnings.count === 1 ? "a warning" : `${warnings.count} warnings`}`,
  );
  fill(part("warnings-details"), warnings?.details);
  // Drawing these again would take the focus from somebody who is typing their name.
  const calls = JSON.stringify([
    table.undoRequest,
    table.hostSeesAll,
    table.company.find((own) => own.seat === table.you)?.name,
  ]);
  if (calls !== drawnCalls) fill(part("company"), ...drawCalls(table));
  drawnCalls = calls;
  if (table.notice && !isFresh && table.notices !== notices) notify(table.notice);
  notices = table.notices;
}

/**
 * @param {Table} table
 * @returns {void}
 */
export function drawStatus({ title, scene }) {
  const isYours = scene !== null && scene.moves.length + scene.ranges.length > 0;
  document.title = `${isYours ? "Your move · " : ""}${title} · cardlaw`;
  const turn =
    scene?.deciding && `${scene.active}'s turn${scene.deciding === scene.active ? "" : `, ${scene.deciding} decides`}`;
  fill(part("status"), scene && make("span", "phase", spaced(scene.phase)), turn && make("span", "turn", named(turn)));
}
