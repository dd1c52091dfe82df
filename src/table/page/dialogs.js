// A rule's source, a scenario to copy, and the forms for a note and a new game.

import { button, copyText, fill, make, part } from "./dom.js";
import { ask, notify } from "./link.js";

/** So many lines are shown on each side of a rule. */
const LINES_AROUND = 200;

const dialog = /** @type {HTMLDialogElement} */ (part("dialog"));

/**
 * @param {string} title
 * @param {import("./dom.js").Child[]} body
 * @returns {void}
 */
export function open(title, ...body) {
  const heading = make("h2", "", title);
  heading.id = "dialog-title";
  fill(
    dialog,
    make(
      "div",
      "dialog-head",
      heading,
      button("", "Close", () => dialog.close()),
    ),
    ...body,
  );
  dialog.showModal();
}

/**
 * @param {string} file
 * @param {number} line
 * @returns {HTMLElement}
 */
export function sourceLink(file, line) {
  return button("source-link", `${file}:${line}`, async () => {
    const { source } = await ask("source", { file });
    if (!source) return;
    const near = source.filter(([number]) => Math.abs(number - line) <= LINES_AROUND);
    const rows = near.map(([number, text]) =>
      make("div", number === line ? "marked" : "", make("span", "number", String(number)), text),
    );
    open(`${file}:${line}`, make("pre", "source", ...rows));
    dialog.querySelector(".marked")?.scrollIntoView({ block: "center" });
  });
}

/** @returns {void} */
export function warnOfScenario() {
  const warning = make("p", "", "A scenario names every card, in all hands and piles. Whoever sees it knows them.");
  const show = button("primary", "Show every card", () => {
    dialog.close();
    showScenario();
  });
  open("Show the hidden cards?", warning, make("div", "dialog-head", show));
}

/** @returns {Promise<void>} */
export async function showScenario() {
  const { scenario } = await ask("scenario", { warned: true });
  if (!scenario) return;
  const text = make("pre", "source", scenario);
  const copy = button("primary", "Copy", async () => {
    await copyText(text);
    dialog.close();
    notify("The scenario is copied.");
  });
  const advice = make("p", "", "Paste it into a file of the game, and add an `expect` to make it a test.");
  open("This position as a scenario", text, make("div", "dialog-head", advice, copy));
}

/** @returns {void} */
export function showNoteForm() {
  const text = Object.assign(make("textarea", ""), {
    rows: 5,
    maxLength: 2000,
    required: true,
    ariaLabel: "Your note",
  });
  const advice = make("p", "", "The designer can read it later, and open the game as it stands when you send it.");
  const form = make("form", "", advice, text, make("button", "primary", "Leave the note"));
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (!(await ask("note", { text: text.value })).error) dialog.close();
  });
  open("A note for the designer", form);
  text.focus();
}

/**
 * @param {number} value
 * @param {number} least
 * @param {number} most
 * @returns {HTMLInputElement}
 */
function numberInput(value, least, most) {
  return Object.assign(make("input", ""), { type: "number", min: `${least}`, max: `${most}`, value: `${value}` });
}

/**
 * @param {Table} table
 * @returns {void}
 */
export function showNewGame(table) {
  const [fewest, most] = table.seats ?? [1, 1];
  const players = numberInput(Math.max(fewest, Math.min(table.scene?.seats.length ?? fewest, most)), fewest, most);
  const people = numberInput(table.people ?? 1, 0, most);
  const seed = Object.assign(make("input", ""), { inputMode: "numeric", placeholder: "any" });
  const scenario = make(
    "select",
    "",
    new Option("a new deal", ""),
    ...(table.scenarios ?? []).map((name) => new Option(name, name)),
  );
  scenario.addEventListener("change", () => {
    players.disabled = seed.disabled = scenario.value !== "";
  });
  const form = make(
    "form",
    "",
    make("label", "", "Start from", scenario),
    make("label", "", "Players", players),
    make("label", "", table.isShared ? "People" : "People at this screen", people),
    make("label", "", "Seed", seed),
    make("button", "primary", "Start"),
  );
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    dialog.close();
    const number = (/** @type {HTMLInputElement} */ input) =>
      input.value && !input.disabled ? Number(input.value) : null;
    ask("new", {
      players: number(players),
      people: number(people),
      seed: (!seed.disabled && seed.value.trim()) || null,
      scenario: scenario.value || null,
    });
  });
  open("New game", form);
  scenario.focus();
}
