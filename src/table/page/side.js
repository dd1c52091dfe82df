// The column beside the table: the people, panels, the designer's tools and the log.

import { showPast } from "./answers.js";
import { sourceLink } from "./dialogs.js";
import { make } from "./dom.js";
import { drawGraph } from "./graph.js";
import { named } from "./link.js";
import { drawNotes, drawPeople } from "./people.js";

/** @type {Map<string, boolean>} The sections that have been opened or closed by hand. */
const isOpen = new Map();

const asked = Object.assign(make("input", ""), { placeholder: "Why? A card, a rule, P1.Score…", ariaLabel: "Ask why" });
/** It is made once, so that what is being typed outlasts a redraw. */
const question = make("form", "question", asked);
asked.dataset.key = "question";
question.addEventListener("submit", (event) => {
  event.preventDefault();
  if (asked.value.trim()) showPast(asked.value, asked.value);
});

/**
 * @param {string} title
 * @param {boolean} startsOpen
 * @param {Element} body
 * @returns {HTMLElement}
 */
function section(title, startsOpen, body) {
  const summary = make("summary", "", title);
  const element = make("details", "", summary, body);
  summary.dataset.key = `section ${title}`;
  element.open = isOpen.get(title) ?? startsOpen;
  summary.addEventListener("click", () => isOpen.set(title, !element.open));
  return element;
}

/**
 * @param {string[]} lines
 * @returns {HTMLElement}
 */
function list(lines) {
  return make("ul", "lines", ...lines.map((line) => make("li", "", named(line))));
}

/**
 * @param {Rule[]} rules
 * @returns {HTMLElement}
 */
function ruleList(rules) {
  const entry = (/** @type {Rule} */ { rule, kind, origin, text, file, line }) => {
    const title = make("strong", "", rule ?? kind, origin && make("small", "", ` ${origin}`));
    return make("li", "", title, make("code", "", text), sourceLink(file, line));
  };
  return make("ul", "rules", ...rules.map(entry));
}

/**
 * @param {Table} table
 * @returns {import("./dom.js").Child[]}
 */
export function drawSide(table) {
  const people = section("People", table.isShared && table.role === "host", drawPeople(table));
  if (!table.scene) return [people];
  const { addedRules, panels, messages, design, phase, log, earlierLines } = table.scene;
  const { notes = [] } = table;
  const mayAsk = table.you !== null || table.designer;
  const lines = list(log);
  for (const [at, line] of [...lines.children].entries())
    line.addEventListener("click", () => showPast(`line ${earlierLines + at + 1}`, named(log[at])));
  lines.title = mayAsk ? "Click a line to see what led to it" : "";
  lines.id = "log";
  lines.tabIndex = 0;
  return [
    people,
    notes.length > 0 && section("Notes", false, drawNotes(notes)),
    addedRules.length > 0 && section("Added rules", true, list(addedRules)),
    ...panels.map((panel) => section(panel.title, panel.shown, list(panel.lines))),
    messages.length > 0 && section("This turn", true, list(messages)),
    design && section("Phases", true, drawGraph(design.graph, phase)),
    design && section("Rules in force", false, ruleList(design.rules)),
    make("section", "log", make("h2", "", "Log", design && make("small", "", ` seed ${design.seed}`)), lines),
    mayAsk && question,
  ];
}
