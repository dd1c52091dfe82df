// An answer in full: the rules behind a refusal, and the past of a card, a rule, a value or a line of the log.

import { open, sourceLink } from "./dialogs.js";
import { capitalised, make } from "./dom.js";
import { act, named, shared } from "./link.js";

/**
 * What a message quotes from the rules is set as code.
 * @param {string} message
 * @returns {(HTMLElement | string)[]}
 */
function inWords(message) {
  return named(message)
    .split("`")
    .map((piece, at) => (at % 2 === 1 ? make("code", "", piece) : piece));
}

/**
 * Each rule with its proof and a link to its source.
 * @param {Sourced[]} reasons
 * @returns {HTMLElement}
 */
export function proof(reasons) {
  const items = reasons.map(({ message, file, line }) => {
    const [first, ...details] = message.split("\n");
    const lines = details.map((detail) => make("small", "", ...inWords(detail.trim())));
    const source = file && line && shared.table?.role === "host" ? sourceLink(file, line) : null;
    return make("li", "", make("span", "", ...inWords(capitalised(first))), ...lines, source);
  });
  return make("ul", "proof", ...items);
}

/**
 * @param {string} about What `cardlaw why` would be given.
 * @param {string} title
 * @returns {Promise<void>}
 */
export async function showPast(about, title) {
  if (shared.table?.role === "watch") return;
  const { past } = await act("past", { about });
  if (!past) return;
  const isDesigner = shared.table?.designer;
  const story = past.history.map(({ message, file, line }) =>
    make("li", "", make("span", "", named(message)), isDesigner && file && line ? sourceLink(file, line) : null),
  );
  const rules = make("details", "", make("summary", "", "The rules behind it"), proof(past.reasons));
  open(
    title,
    past.plain && make("p", "", named(past.plain)),
    make("ul", "proof story", ...story),
    past.plain !== "" && past.reasons.length > 0 && rules,
  );
}
