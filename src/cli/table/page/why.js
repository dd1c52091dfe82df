// The note beside whatever is pointed at: a card's whole text, and why it cannot be played.

import { proof } from "./answers.js";
import { open } from "./dialogs.js";
import { button, fill, make, part } from "./dom.js";
import { act, shared } from "./link.js";

/** The pointer may rest this long on its way to something else, such as the note itself. */
const LINGER = 220;
const GAP = 10;

const note = part("why");
/** @type {HTMLElement | null} */
let anchor = null;
let timer = 0;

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
  anchor = null;
  note.hidden = true;
}

/**
 * A player has the rules a click away, and the designer has them at once.
 * @param {Why} why
 * @returns {HTMLElement}
 */
function refusal(why) {
  const title = `You cannot ${why.words}`;
  const more = button("source-link", "The rules behind it", () => {
    hide();
    open(title, make("p", "", why.plain), proof(why.reasons));
  });
  const rules = shared.table?.designer ? proof(why.reasons) : why.reasons.length > 0 && more;
  return make("div", "refusal", make("strong", "", title), make("p", "", why.plain), rules);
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
  const [box, own] = [element.getBoundingClientRect(), note.getBoundingClientRect()];
  const top = box.top > own.height + 2 * GAP ? box.top - own.height - GAP : box.bottom + GAP;
  const left = box.left + (box.width - own.width) / 2;
  note.style.top = `${Math.max(GAP, Math.min(top, innerHeight - own.height - GAP))}px`;
  note.style.left = `${Math.max(GAP, Math.min(left, innerWidth - own.width - GAP))}px`;
}

/**
 * Pointing at the element, or reaching it by keyboard, shows its note.
 * @param {HTMLElement} element
 * @param {Question | null} question
 * @param {() => HTMLElement | null} about
 * @returns {() => Promise<void>} Shows the note at once, with the focus on its first link.
 */
export function explain(element, question, about = () => null) {
  const openNote = () => show(element, question, about());
  element.addEventListener("pointerenter", () => soon(openNote));
  element.addEventListener("pointerleave", () => soon(hide));
  element.addEventListener("focus", () => {
    if (element.matches(":focus-visible") && anchor !== element) openNote();
  });
  element.addEventListener("blur", (event) => {
    const next = event.relatedTarget;
    if (anchor === element && !(next instanceof Node && note.contains(next))) soon(hide);
  });
  return async () => {
    clearTimeout(timer);
    await openNote();
    note.querySelector("button")?.focus();
  };
}
