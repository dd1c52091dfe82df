// Tells what has happened, step by step, before each new table is put up. A click skips ahead, as far as any scores.

import { allZones } from "./board.js";
import { button, fill, make, part } from "./dom.js";
import { named, shared } from "./link.js";
import { boardShown, showBoard } from "./stage.js";
import { land, TRAVEL_TIME } from "./travel.js";

const STEP_TIME = TRAVEL_TIME + 110;
/** A whole trick, or an attack, stays for so long. */
const LONG_STEP_TIME = 950;
/** Somebody who has no seat is not waited for longer than this. */
const WATCHERS_PAUSE = 8000;
/** A page that is so many tables behind hurries, and one that is twice as far behind skips. */
const BEHIND = 4;

/** @type {Message[]} */
const waiting = [];
let isSkipping = false;
/** Counts the times that all which was waiting has been dropped. */
let restarts = 0;
let wake = () => {};

/** @returns {void} */
export function skip() {
  if (part("pause").hasChildNodes()) return;
  isSkipping = true;
  land();
  wake();
}

/** @returns {void} */
function offerToSkip() {
  fill(part("prompt"), make("div", "asked waiting", make("h2", "", "Click to skip ahead.")));
}

/**
 * @param {number} time
 * @returns {Promise<void>}
 */
function wait(time) {
  return new Promise((resume) => {
    const timer = Number.isFinite(time) ? setTimeout(resume, time) : 0;
    wake = () => {
      clearTimeout(timer);
      resume();
    };
  });
}

/** @returns {boolean} */
function isHurried() {
  return isSkipping || document.hidden || waiting.filter(({ story }) => story).length > 2 * BEHIND;
}

/**
 * What a board looks like, whatever can be pointed at on it.
 * @param {BoardView | undefined} view
 * @returns {string}
 */
function looks(view) {
  const unseen = ["token", "picked", "places", "gaps", "shape"];
  const parts = view && [view.stats, view.zones, view.seats, view.stack];
  return JSON.stringify(parts, (key, value) => (unseen.includes(key) ? undefined : value));
}

/**
 * @param {BoardView | undefined} view
 * @returns {number}
 */
function inMiddle(view) {
  return view ? allZones(view).reduce((sum, [, zone]) => sum + (zone.inMiddle ? zone.size : 0), 0) : 0;
}

/**
 * @param {string[]} lines
 * @returns {void}
 */
export function caption(lines) {
  const sentences = lines.slice(-2).map((line) => line.replace(/[\p{L}\p{N}]$/u, "$&."));
  fill(part("recent"), named(sentences.join(" ")));
}

/**
 * @param {Step} step
 * @param {string[]} lines What was told in the phase that is ending.
 * @returns {Promise<void>}
 */
async function pause({ board }, lines) {
  const row = (/** @type {Seat} */ { name, score }) =>
    make("tr", "", make("th", "", make("bdi", "", named(name))), make("td", "", score));
  const next = button("move playable", "Go on", () => wake());
  const scores = board.seats.some((seat) => seat.score !== null) && make("table", "", ...board.seats.map(row));
  const told = make("ul", "", ...lines.map((line) => make("li", "", named(line))));
  fill(part("pause"), make("h2", "", "The deal is over"), scores, told, next);
  fill(part("prompt"));
  next.focus({ preventScroll: true });
  await wait(
    shared.latest?.company.some(({ seat, isBot }) => seat === shared.latest?.you && !isBot) ? Infinity : WATCHERS_PAUSE,
  );
  fill(part("pause"));
  isSkipping = false;
}

/**
 * @param {Story} story
 * @param {Scene} scene
 * @param {() => boolean} isDropped
 * @returns {Promise<void>}
 */
async function tell({ steps, faces }, scene, isDropped) {
  const allFaces = { ...faces, ...scene.faces };
  /** @type {string[]} */
  let lines = [];
  for (const [at, step] of steps.entries()) {
    lines.push(...step.lines);
    const later = steps.slice(at + 1);
    const isEnd = looks(step.board) === looks(scene) && later.every((own) => looks(own.board) === looks(scene));
    const isNews = !isEnd && looks(step.board) !== looks(boardShown());
    if (!step.pause && (isHurried() || !(isNews || step.aim))) continue;
    offerToSkip();
    shared.isTelling = true;
    showBoard(step.board, allFaces, null, { travels: !isHurried(), aim: step.aim });
    caption(lines);
    lines = [];
    if (step.pause) {
      const start = steps.findLastIndex((own, place) => place < at && (own.pause || own.phase !== step.phase)) + 1;
      await pause(
        step,
        steps.slice(start, at + 1).flatMap((own) => own.lines),
      );
    } else {
      const next = [...later.map((own) => own.board), scene].find((board) => looks(board) !== looks(step.board));
      const isLong = step.aim !== null || inMiddle(next) < inMiddle(step.board);
      await wait((isLong ? LONG_STEP_TIME : STEP_TIME) / (waiting.length > BEHIND ? 2 : 1));
    }
    if (isDropped()) return;
  }
}

/**
 * @param {(travels: boolean) => void} draw
 * @returns {Promise<void>}
 */
async function tellAll(draw) {
  const run = restarts;
  for (let message = waiting[0]; message && run === restarts; message = waiting[0]) {
    const { table, story } = message;
    if (story && table.scene) await tell(story, table.scene, () => run !== restarts);
    if (run !== restarts) return;
    const hasMoved = story !== null && looks(table.scene ?? undefined) !== looks(boardShown());
    // The same scene keeps what has been clicked on it.
    if (table.scene && shared.table?.scene && table.version === shared.table.version)
      table.scene = Object.assign(shared.table.scene, table.scene);
    shared.table = table;
    shared.isTelling = hasMoved && waiting.slice(1).some((later) => later.story) && !isHurried();
    if (!isHurried() || waiting.length === 1) draw(story !== null && !isHurried());
    if (shared.isTelling) await wait(STEP_TIME / (waiting.length > BEHIND ? 2 : 1));
    if (run !== restarts) return;
    waiting.shift();
  }
  isSkipping = false;
}

/**
 * @param {Scene | null | undefined} scene
 * @returns {number}
 */
function logLength(scene) {
  return scene ? scene.earlierLines + scene.log.length : 0;
}

/**
 * A table that does not follow on from the last, as after an undo, is put up at once.
 * @param {Message} message
 * @param {boolean} isFresh
 * @param {(travels: boolean) => void} draw
 * @returns {void}
 */
export function receive(message, isFresh, draw) {
  const earlier = waiting.at(-1)?.table ?? shared.table;
  const isOther = message.table.viewer !== earlier?.viewer && !message.story;
  if (isFresh || isOther || logLength(message.table.scene) < logLength(earlier?.scene)) {
    restarts += 1;
    waiting.length = 0;
    shared.table = null;
    fill(part("pause"));
    wake();
  }
  waiting.push(message);
  if (waiting.length === 1) tellAll(draw);
}
