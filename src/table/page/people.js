// Who is at the table: names, the host's links and bots, a request to undo, and the notes that players have left.

import { button, checkbox, copyText, make } from "./dom.js";
import { ask, named, notify } from "./link.js";

/**
 * @param {string} label
 * @param {(name: string) => void} send
 * @returns {{ form: HTMLFormElement, input: HTMLInputElement }}
 */
function nameForm(label, send) {
  const input = Object.assign(make("input", ""), { maxLength: 24, placeholder: label, ariaLabel: label });
  const form = make("form", "name-form", input, make("button", "", "OK"));
  input.dataset.key = label;
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    send(input.value);
  });
  return { form, input };
}

/** Each is made once, so that what is being typed outlasts a redraw. */
const ownName = nameForm("Your name", (name) => ask("name", { name }));
/** @type {Map<string, ReturnType<typeof nameForm>>} */
const seatNames = new Map();
let hasDeclinedName = false;

/**
 * The lines above the board that call for an answer, or that every player should know of.
 * @param {Table} table
 * @returns {import("./dom.js").Child[]}
 */
export function drawCalls({ role, you, company, undoRequest: request, hostSeesAll }) {
  const isNameless = role === "seat" && !hasDeclinedName && !company.find((own) => own.seat === you)?.name;
  const later = button("", "Later", () => {
    hasDeclinedName = true;
    later.parentElement?.remove();
  });
  const answer = (/** @type {string} */ label, /** @type {boolean} */ agrees) =>
    button(agrees ? "primary" : "", label, () => ask("consent", { request: request?.number, agrees }));
  const asking = () => {
    if (!request) return [];
    if (request.isAsked)
      return [
        `${named(request.by)} asks to take back their last move.`,
        answer("Allow", true),
        answer("Refuse", false),
      ];
    const waiting = `Waiting for ${named(request.waitsFor.join(", "))} to allow an undo.`;
    return request.by === you ? [waiting, answer("Withdraw", false)] : [waiting];
  };
  return [
    isNameless && make("div", "banner call", `You are ${you}.`, ownName.form, later),
    request && make("div", "banner call undo-request", ...asking()),
    hostSeesAll && role !== "host" && make("div", "banner call", "The host has the Designer on, and sees every card."),
  ];
}

/**
 * @param {string} link
 * @param {string} owner
 * @returns {HTMLElement[]}
 */
function linkTools(link, owner) {
  const text = make("code", "link", link);
  const copy = button("", "Copy link", async () => {
    await copyText(text);
    notify("The link is copied.");
  });
  return [text, copy, button("", "New link", () => ask("relink", { link: owner }))];
}

/**
 * @param {Table} table
 * @param {Person} person
 * @returns {HTMLElement}
 */
function drawPerson({ role, you }, { seat, name, isBot, isAway, link }) {
  const mayName = role === "host" || (seat === you && (name !== null || hasDeclinedName));
  const send = (/** @type {string} */ own) => ask("name", role === "host" ? { seat, name: own } : { name: own });
  const naming = seatNames.get(seat) ?? nameForm(`Name of ${seat}`, send);
  seatNames.set(seat, naming);
  if (naming.input.defaultValue !== (name ?? "")) naming.input.value = naming.input.defaultValue = name ?? "";
  const state = isBot ? "bot" : isAway ? "away" : seat === you && "you";
  const element = make(
    "li",
    "person",
    make("b", "", seat),
    mayName ? naming.form : make("bdi", "", name),
    state && make("small", "", state),
    ...(link ? linkTools(link, seat) : []),
    role === "host" && button("", isBot ? "Give to a person" : "Give to a bot", () => ask("bot", { seat, on: !isBot })),
  );
  element.dataset.person = seat;
  return element;
}

/**
 * @param {Table} table
 * @returns {HTMLElement}
 */
export function drawPeople(table) {
  const { watchLink, passes, role, isPaced } = table;
  const watchers = watchLink && make("li", "person", make("b", "", "Watchers"), ...linkTools(watchLink, "watch"));
  if (watchers) watchers.dataset.person = "watch";
  return make(
    "div",
    "",
    make("ul", "people", ...table.company.map((person) => drawPerson(table, person)), watchers),
    passes &&
      checkbox("Pass for me when I must", passes.areAutomatic, (automatic) => ask("forced_passes", { automatic })),
    role === "host" &&
      checkbox("Bots wait for each move to be seen", isPaced === true, (waits) => ask("pace", { waits })),
  );
}

/**
 * @param {Design["notes"]} notes
 * @returns {HTMLElement}
 */
export function drawNotes(notes) {
  const entries = notes.map(({ by, text, moves, file }, note) => {
    const open = Object.assign(
      button("", "Open", () => ask("open_note", { note })),
      { title: file },
    );
    return make("li", "", make("b", "", make("bdi", "", by), `, after move ${moves}`), make("p", "", text), open);
  });
  return make("ul", "notes", ...entries.toReversed());
}
