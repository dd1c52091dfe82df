// The decision in words: what is asked, and a button for each move that has no card to click.

import { button, capitalised, make } from "./dom.js";
import { act } from "./link.js";
import { choose, chosen, movesFrom, play } from "./pointing.js";
import { explain } from "./why.js";

/** More refused moves than this would bury the legal ones. A click narrows them down. */
const MOST_REFUSED = 24;

/**
 * @param {string} move
 * @param {Node | string} label
 * @param {boolean} isLegal
 * @returns {HTMLElement}
 */
function moveButton(move, label, isLegal) {
  const element = button(isLegal ? "move playable" : "move refused", label, () => (isLegal ? play(move) : showWhy()));
  const showWhy = explain(element, isLegal ? null : { move });
  element.dataset.key = move;
  element.ariaDisabled = String(!isLegal);
  return element;
}

/**
 * @param {Choice} choice
 * @returns {HTMLElement}
 */
function choiceCard({ heading, text, options }) {
  const buttons = options.map(({ move, text, refusal }) =>
    moveButton(move, make("span", "", text, refusal && make("small", "", refusal)), !refusal),
  );
  return make("article", "choice", make("h3", "", heading), text && make("p", "", text), ...buttons);
}

/**
 * @param {Scene} scene
 * @returns {import("./dom.js").Child[]}
 */
function decision(scene) {
  const path = chosen();
  const moves = movesFrom(path);
  const onChoices = new Set(scene.choices.flatMap((choice) => choice.options.map((option) => option.move)));
  const listed = moves.filter((move) => path.length > 0 || !(move.onCard || onChoices.has(move.text)));
  const fitting = scene.refused.filter((move) => path.every((token, at) => move.steps[at]?.includes(token)));
  const refused = fitting.length <= MOST_REFUSED ? fitting : [];
  const entries = [...listed, ...refused];
  // A refused bid belongs between its neighbours.
  if (refused.length > 0) entries.sort((a, b) => a.words.localeCompare(b.words, "en", { numeric: true }));
  const buttons = entries.map((move) => moveButton(move.text, capitalised(move.words), listed.includes(move)));
  const hasCards = moves.some((move) => move.onCard && !onChoices.has(move.text));
  const hasTargets = moves.some((move) => move.steps.length > path.length);
  const [asked, how] =
    path.length > 0
      ? [hasTargets ? "Where to?" : "Which?", "Esc starts again."]
      : [
          capitalised(scene.prompt ?? "your move"),
          hasCards ? "Click a lit card. Point at any other to see why not." : "",
        ];
  const more = scene.moreMoves > 0 && `${scene.moreMoves} more moves are not shown; \`cardlaw play\` takes any.`;
  return [
    make("div", "asked", make("h2", "", asked), make("p", "", (path.length === 0 && scene.context) || more || how)),
    make("div", "moves", ...buttons, path.length > 0 && button("move", "Cancel", () => choose([]))),
    path.length === 0 && scene.choices.length > 0 && make("div", "choices", ...scene.choices.map(choiceCard)),
  ];
}

/**
 * What stands in place of the board while nobody has the screen. Its button is far from "Hide my cards", so that no
 * second click on that can land on it.
 * @param {Table} table
 * @returns {HTMLElement}
 */
export function drawCover({ handOver }) {
  if (!handOver) return make("div", "cover", make("h2", "", "A bot is thinking…"));
  const sit = button("move playable", `I am ${handOver}`, () => act("sit"));
  sit.dataset.key = "sit";
  return make("div", "cover", make("h2", "", `Pass the screen to ${handOver}`), sit);
}

/**
 * @param {Table} table
 * @returns {import("./dom.js").Child[]}
 */
export function drawPrompt({ scene, handOver }) {
  if (!scene) return [];
  if (handOver) {
    const leave = button("move playable", "Hide my cards", () => act("sit"));
    leave.dataset.key = "leave";
    return [make("div", "asked", make("h2", "", `${handOver} is next`)), make("div", "moves", leave)];
  }
  if (scene.ending) {
    const [headline, ...details] = scene.ending.split("\n");
    return [
      make("div", "asked", make("h2", "", headline), details.length > 0 && make("pre", "", details.join("\n").trim())),
    ];
  }
  if (scene.moves.length > 0) return decision(scene);
  return [make("div", "asked waiting", make("h2", "", `${scene.deciding} is thinking…`))];
}
