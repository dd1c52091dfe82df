// What the browser keeps of the page: the game, the edits, and earlier ones that have made way.
//
// Many pages may share one store, so each key has the page's path and the game's title. A tab also has its own copy of
// the game and the edits, so that two tabs of one page do not take each other's.

import { make, part } from "../../src/table/page/dom.js";
import { exported } from "./exported.js";

export const MOST_EARLIER = 8;

const advice = exported.files ? "Use Save and Download" : "Use Save";
const warning = make("div", "banner", `This browser is not keeping your work, so a reload would lose it. ${advice}.`);
warning.id = "unkept";
/** What the browser has refused, by its name. */
const unkept = new Map();

/**
 * @param {string} name
 * @returns {string}
 */
function keyOf(name) {
  return JSON.stringify(["cardlaw", location.pathname, exported.title, name]);
}

/**
 * Even naming a store fails where the browser forbids it.
 * @param {"localStorage" | "sessionStorage"} store
 * @param {string} name
 * @returns {any}
 */
function read(store, name) {
  try {
    return JSON.parse(window[store].getItem(keyOf(name)) ?? "null");
  } catch {
    return null;
  }
}

/**
 * Gives whether it is stored. If it is not, what was there stays.
 * @param {"localStorage" | "sessionStorage"} store
 * @param {string} name
 * @param {unknown} value
 * @returns {boolean}
 */
function write(store, name, value) {
  try {
    window[store].setItem(keyOf(name), JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}

/**
 * @param {string} name
 * @param {unknown} value
 * @returns {void}
 */
function store(name, value) {
  if (write("localStorage", name, value)) unkept.delete(name);
  else unkept.set(name, value);
  if (unkept.size > 0) part("line").after(warning);
  else warning.remove();
}

/**
 * @param {"game" | "edits"} name
 * @param {KeptGame | Edits | null} value
 * @returns {void}
 */
export function keep(name, value) {
  const entry = { edition: exported.edition, value };
  // A tab's own copy is preferred, so one that cannot be brought up to date must go.
  if (!write("sessionStorage", name, entry)) write("sessionStorage", name, null);
  store(name, entry);
}

/** @returns {EarlierWork[]} The latest first. */
export function earlierWork() {
  const list = unkept.get("earlier") ?? read("localStorage", "earlier");
  return Array.isArray(list) ? list : [];
}

/**
 * @param {EarlierWork[]} list
 * @returns {void}
 */
export function keepEarlierWork(list) {
  store("earlier", list.slice(0, MOST_EARLIER));
}

/**
 * @param {string} label
 * @param {string} text
 * @param {string} [file]
 * @returns {void}
 */
export function setAside(label, text, file) {
  keepEarlierWork([{ label, time: Date.now(), text, file }, ...earlierWork().filter((own) => own.text !== text)]);
}

/**
 * @param {string} save
 * @returns {number}
 */
export function movesIn(save) {
  try {
    return JSON.parse(save).moves.length;
  } catch {
    return 0;
  }
}

/**
 * Gives what this export has kept. What another export at the same address kept is set aside, as it fits other rules.
 * @returns {{ game: KeptGame | null, edits: Edits, hasSetAside: boolean }}
 */
export function recall() {
  const latest = earlierWork()[0]?.time;
  /** @type {(name: "game" | "edits", retire: (value: any) => void) => any} */
  const own = (name, retire) => {
    const entries = [read("sessionStorage", name), read("localStorage", name)].filter((entry) => entry?.value);
    const value = entries.find(({ edition }) => edition === exported.edition)?.value ?? null;
    const others = entries.filter(({ edition }) => edition !== exported.edition);
    for (const other of others) retire(other.value);
    if (others.length > 0) keep(name, value);
    return value;
  };
  const game = own("game", ({ save }) => movesIn(save) > 0 && setAside("A game of an earlier version", save));
  const edits = own("edits", (/** @type {Edits} */ texts) => {
    for (const [file, text] of Object.entries(texts)) setAside("Your edit of an earlier version", text, file);
  });
  return { game, edits: edits ?? {}, hasSetAside: earlierWork()[0]?.time !== latest };
}
