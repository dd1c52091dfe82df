// The note beside whatever is pointed at: a card's whole text, and why it cannot be played.

import { proof } from "./answers.js";
import { open } from "./dialogs.js";
import { button, fill, make, part } from "./dom.js";
import { act, named, shared } from "./link.js";

/** The pointer may rest this long on its way to something else, such as the note itself. */
const LINGER = 220;
const GAP = 8;
/** After a good click, the pointer must move so far before anything under it is explained. */
const JITTER = 14;
const HOLD_TIME = 450;

const note = part("why");
/** @type {HTMLElement | null} */
let anchor = null;
/** @type {HTMLElement | null} */
let pointed = null;
let timer = 0;
let pointer = { x: 0, y: 0 };
/** @type {{ x: number, y: number } | null} */
let quietAt = null;

for (const kind of /** @type {const} */ (["pointermove", "pointerdown"]))
  document.addEventListener(
    kind,
    ({ clientX: x, clientY: y, target }) => {
      pointer = { x, y };
      if (quietAt && Math.hypot(x - quietAt.x, y - quietAt.y) > JITTER) quietAt = null;
      if (kind === "pointerdown" && target instanceof Node && !note.contains(target) && !anchor?.contains(target))
        hide();
    },
    { capture: true },
  );
document.addEventListener(
  "keydown",
  ({ key }) => {
    if (key === "Tab" || key.startsWith("Arrow")) quietAt = null;
  },
  { capture: true },
);

/**
 * What comes to lie under the pointer or the focus after a move was not asked about.
 * @returns {void}
 */
export function keepQuiet() {
  quietAt = pointer;
  hide();
}

note.addEventListener("pointerenter", () => clearTimeout(timer));
note.addEventListener("pointerleave", () => soon(hide));

/**
 * @param {() => void} work
 * @returns {void}
 */
function soon(work) {
  clearTimeout(timer);
  timer = setTimeout(work, note.hidden ? LINGER / 2 : LINGER);
}

/** @returns {void} */
export function hide() {
  clearTimeout(timer);
  if (note.contains(document.activeElement)) anchor?.focus();
  anchor?.removeAttribute("aria-describedby");
  anchor = pointed = null;
  note.hidden = true;
}

/**
 * A player has the rules a click away, and the designer has them at once.
 * @param {Why} why
 * @returns {HTMLElement}
 */
function refusal(why) {
  const title = `You cannot ${named(why.words)}`;
  const more = button("source-link", "The rules behind it", () => {
    hide();
    open(title, make("p", "", named(why.plain)), proof(why.reasons));
  });
  const rules = shared.table?.designer ? proof(why.reasons) : why.reasons.length > 0 && more;
  return make("div", "refusal", make("strong", "", title), make("p", "", named(why.plain)), rules);
}

/**
 * @param {HTMLElement} element
 * @param {Question | null} question
 * @param {HTMLElement | null} about
 * @returns {Promise<void>}
 */
async function show(element, question, about) {
  anchor = element;
  const why = question && (await act("why", question)).why;
  if (anchor !== element || !element.isConnected) return;
  fill(note, about, why && !why.legal && refusal(why));
  note.hidden = note.childElementCount === 0;
  element.setAttribute("aria-describedby", note.id);
  if (!note.hidden) placeNote(element.getBoundingClientRect());
}

/**
 * As near to its anchor as it can be without covering that, or anything that is lit.
 * @param {DOMRect} box
 * @returns {void}
 */
function placeNote(box) {
  const { width, height } = note.getBoundingClientRect();
  const lit = [
    box,
    ...[...document.querySelectorAll(".playable, .chosen, .picked")].map((own) => own.getBoundingClientRect()),
  ];
  const within = (/** @type {number} */ start, /** @type {number} */ room) =>
    Math.max(GAP / 2, Math.min(start, room - GAP / 2));
  const lefts = [
    box.left + (box.width - width) / 2,
    ...lit.flatMap((own) => [own.left - width - GAP, own.right + GAP]),
  ];
  const tops = [
    box.top + (box.height - height) / 2,
    ...lit.flatMap((own) => [own.top - height - GAP, own.bottom + GAP]),
  ];
  let best = { left: 0, top: 0, cost: Infinity };
  for (const left of new Set(lefts.map((start) => Math.round(within(start, innerWidth - width)))))
    for (const top of new Set(tops.map((start) => Math.round(within(start, innerHeight - height))))) {
      const covers = (/** @type {DOMRect} */ own) =>
        Math.max(0, Math.min(own.right, left + width) - Math.max(own.left, left)) *
        Math.max(0, Math.min(own.bottom, top + height) - Math.max(own.top, top));
      const distance = Math.hypot(1.5 * (left + width / 2 - box.left - box.width / 2), top + height / 2 - box.top);
      const cost = distance + 10_000 * lit.reduce((sum, own) => sum + covers(own), 0);
      if (cost < best.cost) best = { left, top, cost };
    }
  Object.assign(note.style, { left: `${best.left}px`, top: `${best.top}px` });
}

/**
 * Pointing at the element, holding a finger on it, or reaching it by keyboard shows its note.
 * @param {HTMLElement} element
 * @param {Question | null} question
 * @param {() => HTMLElement | null} about
 * @returns {() => Promise<void>} Shows the note at once, with the focus on its first link.
 */
export function explain(element, question, about = () => null) {
  const openNote = () => {
    clearTimeout(timer);
    return show(element, question, about());
  };
  let pressedAt = 0;
  element.addEventListener("pointermove", ({ pointerType }) => {
    if (pointerType === "touch" || quietAt || pointed === element) return;
    pointed = element;
    soon(openNote);
  });
  element.addEventListener("pointerleave", ({ pointerType }) => {
    if (pointerType === "touch") return;
    pointed = null;
    soon(hide);
  });
  element.addEventListener("pointerdown", ({ pointerType, timeStamp }) => {
    pressedAt = pointerType === "touch" ? timeStamp : 0;
    if (pressedAt) timer = setTimeout(openNote, HOLD_TIME);
  });
  element.addEventListener("pointercancel", () => clearTimeout(timer));
  // Holding a card is to read it, and not to play it.
  element.addEventListener(
    "click",
    (event) => {
      if (pressedAt && event.timeStamp - pressedAt > HOLD_TIME) event.stopImmediatePropagation();
      pressedAt = 0;
    },
    { capture: true },
  );
  element.addEventListener("focus", () => {
    if (element.matches(":focus-visible") && anchor !== element && !quietAt) openNote();
  });
  element.addEventListener("blur", (event) => {
    const next = event.relatedTarget;
    if (anchor === element && !(next instanceof Node && note.contains(next))) soon(hide);
  });
  return async () => {
    await openNote();
    note.querySelector("button")?.focus();
  };
}
