// The pane in which the game's files are edited, with their errors.

import { button, fill, make, part } from "../../src/table/page/dom.js";
import { notify } from "../../src/table/page/link.js";
import { downloadFile } from "./exported.js";
import { keep, setAside } from "./kept.js";

/** The rules are read again when the typing has paused for so long. */
const PAUSE = 400;
const INDENT = "    ";
const MOST_PROBLEMS = 50;

const chooser = Object.assign(make("select", ""), { id: "files", ariaLabel: "File" });
const area = Object.assign(make("textarea", ""), {
  id: "text",
  wrap: "off",
  spellcheck: false,
  autocapitalize: "off",
  ariaLabel: "The rules. Esc leaves them",
});
const gutter = Object.assign(make("pre", "gutter"), { ariaHidden: "true" });
const report = Object.assign(make("ul", ""), { id: "problems", ariaLive: "polite" });

/** @type {Map<string, string>} */
const originals = new Map();
/** @type {Map<string, string>} */
const changed = new Map();
/** @type {Problem[]} */
let problems = [];

/** @returns {void} */
function drawGutter() {
  const lines = area.value.split("\n").length;
  const numbers = (/** @type {number} */ from, /** @type {number} */ to) =>
    Array.from({ length: to - from + 1 }, (_, at) => `${from + at}\n`).join("");
  const own = problems.filter(({ file }) => file === chooser.value).toSorted((a, b) => (a.line ?? 0) - (b.line ?? 0));
  const parts = [];
  let next = 1;
  for (const { line, severity } of own) {
    if (!line || line < next || line > lines) continue;
    parts.push(numbers(next, line - 1), make("mark", severity, `${line}`), "\n");
    next = line + 1;
  }
  fill(gutter, ...parts, numbers(next, lines));
  gutter.scrollTop = area.scrollTop;
}

/**
 * @param {string} file
 * @returns {void}
 */
function showFile(file) {
  chooser.value = file;
  area.value = changed.get(file) ?? originals.get(file) ?? "";
  area.setSelectionRange(0, 0);
  area.scrollTo(0, 0);
  drawGutter();
}

/**
 * @param {string} file
 * @param {number} line
 * @returns {void}
 */
function goTo(file, line) {
  if (file !== chooser.value) showFile(file);
  const lines = area.value.split("\n");
  const start = lines.slice(0, line - 1).reduce((sum, text) => sum + text.length + 1, 0);
  area.focus();
  area.setSelectionRange(start, start + (lines[line - 1]?.length ?? 0));
  area.scrollTo(0, (line - 1) * Number.parseFloat(getComputedStyle(area).lineHeight) - area.clientHeight / 2);
}

/**
 * @param {Problem} problem
 * @returns {HTMLElement}
 */
function drawProblem({ severity, message, help, file, line }) {
  const place = file && line && `${file}:${line}`;
  const link = place && (originals.has(file) ? button("source-link", place, () => goTo(file, line)) : place);
  return make("li", severity, link || null, ` ${severity}: ${message}`, help && make("small", "", help));
}

/**
 * @param {Problem[]} found
 * @returns {void}
 */
function showProblems(found) {
  const isError = (/** @type {Problem} */ { severity }) => Number(severity === "error");
  problems = found.toSorted((a, b) => isError(b) - isError(a));
  const more = problems.length - MOST_PROBLEMS;
  fill(
    report,
    ...problems.slice(0, MOST_PROBLEMS).map(drawProblem),
    more > 0 && make("li", "", `… and ${more} more`),
    problems.length === 0 && make("li", "", "No errors."),
  );
  drawGutter();
}

/**
 * Tab indents, and a new line keeps the indent. Both go through the browser's own editing, so that they can be undone.
 * @param {KeyboardEvent} event
 * @returns {void}
 */
function takeKey(event) {
  if (event.isComposing || event.shiftKey || event.ctrlKey || event.metaKey || event.altKey) return;
  const before = area.value.slice(0, area.selectionStart);
  const line = before.slice(before.lastIndexOf("\n") + 1);
  if (event.key === "Escape") {
    part("editing").focus();
  } else if (event.key === "Tab" && area.selectionStart === area.selectionEnd) {
    event.preventDefault();
    document.execCommand("insertText", false, INDENT);
  } else if (event.key === "Enter") {
    event.preventDefault();
    document.execCommand("insertText", false, `\n${line.match(/^ */)?.[0]}${line.endsWith(":") ? INDENT : ""}`);
  }
}

/** @returns {void} */
function markChanged() {
  for (const option of chooser.options)
    option.text = changed.has(option.value) ? `${option.value} (edited)` : option.value;
  part("reset").toggleAttribute("disabled", changed.size === 0);
}

/**
 * @param {boolean} isOpen
 * @returns {void}
 */
function setOpen(isOpen) {
  document.body.classList.toggle("editing", isOpen);
  part("editing").ariaPressed = String(isOpen);
}

/**
 * Gives the function that shows what the engine has found in the files.
 * @param {[name: string, text: string][]} files
 * @param {Edits} edits
 * @param {(edits: Edits) => void} follow
 * @returns {(problems: Problem[]) => void}
 */
export function openEditor(files, edits, follow) {
  // A text area has one kind of line break, and a file that is typed back as it was must count as unchanged.
  for (const [name, text] of files) originals.set(name, text.replace(/\r\n?/g, "\n"));
  for (const [name, text] of Object.entries(edits)) changed.set(name, text);
  let timer = 0;
  const publish = () => {
    const texts = Object.fromEntries(changed);
    keep("edits", texts);
    markChanged();
    drawGutter();
    clearTimeout(timer);
    timer = setTimeout(() => follow(texts), PAUSE);
  };
  const reset = () => {
    for (const [file, text] of changed) setAside("Your edit before a reset", text, file);
    changed.clear();
    showFile(chooser.value);
    publish();
    notify("The files are as they were exported. Your edits are under Earlier.");
  };
  area.addEventListener("input", () => {
    if (area.value === originals.get(chooser.value)) changed.delete(chooser.value);
    else changed.set(chooser.value, area.value);
    publish();
  });
  area.addEventListener("scroll", () => gutter.scrollTo(0, area.scrollTop));
  area.addEventListener("keydown", takeKey);
  chooser.addEventListener("change", () => showFile(chooser.value));
  // These keys choose a file here, and must not also undo a move or light a card.
  chooser.addEventListener("keydown", (event) => event.stopPropagation());

  fill(chooser, ...files.map(([name]) => new Option(name, name)));
  const tools = make(
    "div",
    "editor-tools",
    chooser,
    Object.assign(
      button("", "Download", () => downloadFile(chooser.value, area.value)),
      { id: "download", title: "Download this file" },
    ),
    Object.assign(button("", "Reset", reset), { id: "reset", title: "Put every file back as it was exported" }),
  );
  const pane = make("section", "", tools, make("div", "editor-text", gutter, area), report);
  document.querySelector("main")?.before(Object.assign(pane, { id: "editor", ariaLabel: "Editor" }));
  const toggle = button("", "Rules", () => setOpen(!document.body.classList.contains("editing")));
  part("undo").before(Object.assign(toggle, { id: "editing", title: "Show or hide the editor" }));
  // On a phone the pane hides the table, so it starts closed. The menu button is shown only there.
  setOpen(getComputedStyle(part("drawer")).display === "none");
  showFile(files[0][0]);
  markChanged();
  return showProblems;
}
