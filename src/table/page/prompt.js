// The decision in words: what is asked, what a click will do, and a button for each move that has nothing to click.

import { showNewGame } from "./dialogs.js";
import { button, capitalised, make, spaced } from "./dom.js";
import { act, ask, named, shared } from "./link.js";
import { numberField } from "./numbers.js";
import { choose, chosen, movesFrom, movesIn, needsConfirming, play, wholeOf, zoneOf } from "./pointing.js";
import { explain, keepQuiet } from "./why.js";

/** More refused moves than this would bury the legal ones. A click narrows them down. */
const MOST_REFUSED = 6;
/** Of the moves that start with a click on a player or a zone, so many have buttons too. */
const MOST_BUTTONS = 8;

const either = new Intl.ListFormat("en", { type: "disjunction" });

/**
 * @param {string} move
 * @param {Node | string} label
 * @param {boolean} isLegal
 * @returns {HTMLElement}
 */
function moveButton(move, label, isLegal) {
  const element = button(isLegal ? "move playable" : "move refused", label, () => {
    if (!isLegal) return showWhy();
    keepQuiet();
    play(move);
  });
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
 * @param {Move[]} moves
 * @returns {string}
 */
function verbsOf(moves) {
  return either.format(new Set(moves.map((move) => move.verb)));
}

/**
 * The number of a place could be taken for that of the card there.
 * @param {Move} move
 * @returns {string}
 */
function labelOf({ steps, verb, words }) {
  const isPlace = steps.length === 1 && zoneOf(steps[0][0])?.places.includes(steps[0][0]);
  return capitalised(isPlace && /^\D+\d+$/.test(words) ? `${verb} this card` : named(words));
}

/**
 * What a first click on each kind of lit thing will do.
 * @param {Scene} scene
 * @param {Move[]} moves
 * @returns {string}
 */
function whatClicksDo(scene, moves) {
  const zones = [...new Set(moves.filter((move) => move.onCard).map((move) => zoneOf(move.steps[0][0])))];
  /** @type {Map<string, (Zone | undefined)[]>} */
  const deeds = new Map();
  for (const zone of zones) {
    const own = movesIn(zone);
    const isDirect = !needsConfirming(zone) && own.every((move) => move.steps.length === 1);
    const deed = isDirect ? `to ${verbsOf(own)} it` : `to choose it, and then ${verbsOf(own)}`;
    deeds.set(deed, [...(deeds.get(deed) ?? []), zone]);
  }
  const onCards = [...deeds].map(([deed, own]) => {
    if (own.some((zone) => zone?.gaps.includes(movesIn(zone)[0].steps[0][0]))) return "a lit gap to put it there";
    const where =
      deeds.size > 1 ? ` in the ${either.format(new Set(own.map((zone) => spaced(wholeOf(zone)).toLowerCase())))}` : "";
    return `a lit card${where} ${deed}`;
  });
  const fromPiles = moves.filter((move) => move.pile !== null);
  const rest = moves.filter((move) => !move.onCard && move.steps.length > 0);
  const isSeat = rest.some((move) => scene.seats.some((seat) => seat.token === move.steps[0][0]));
  const parts = [
    ...onCards,
    ...(fromPiles.length > 0 ? [`a lit pile to ${verbsOf(fromPiles)}`] : []),
    ...(rest.length > 0 ? [`a lit ${isSeat ? "player" : "place"} to ${verbsOf(rest)}`] : []),
  ];
  return parts.length > 0 ? `Click ${parts.join("; or ")}.` : "";
}

/**
 * @param {Scene["picking"]} picking
 * @returns {HTMLElement | null}
 */
function tally(picking) {
  if (!picking) return null;
  const { picked, fewest, most } = picking;
  const wanted = fewest === most ? ` of ${most}` : "";
  return make("span", "tally", `${picked}${wanted} picked`);
}

/**
 * @param {Table} table
 * @param {Scene} scene
 * @returns {import("./dom.js").Child[]}
 */
function decision({ passes }, scene) {
  const path = chosen();
  const onChoices = new Set(scene.choices.flatMap((choice) => choice.options.map((option) => option.move)));
  const moves = movesFrom(path).filter((move) => path.length > 0 || !onChoices.has(move.text));
  const unfinished = moves.filter((move) => move.steps.length > path.length);
  const elsewhere = unfinished.filter((move) => path.length === 0 && !move.onCard);
  const listed = moves.filter(
    (move) => !unfinished.includes(move) || (elsewhere.includes(move) && elsewhere.length <= MOST_BUTTONS),
  );
  const isWhole = (/** @type {Move} */ move) =>
    move.steps.length === path.length && path.every((token, at) => move.steps[at].includes(token));
  const refused = scene.refused.filter(isWhole);
  const buttons = [
    ...listed.map((move) => (move.runs ? numberField(move) : moveButton(move.text, labelOf(move), true))),
    ...(refused.length <= MOST_REFUSED ? refused : []).map((move) =>
      moveButton(move.text, capitalised(named(move.words)), false),
    ),
  ];
  const toNextTurn = () => act("pass_to_next_turn", { on: true });
  const cancel = path.length > 0 ? () => choose([]) : scene.canCancel && (() => act("cancel"));
  const asked = path.length > 0 ? capitalised(verbsOf(moves)) : capitalised(named(scene.prompt ?? "your move"));
  const onward = moves.filter((move) => unfinished.includes(move) || move.destination !== null);
  const next = unfinished.length > 0 ? `Click what is lit to ${verbsOf(onward)}.` : "";
  const putBack = (scene.picking?.picked ?? 0) > 0 ? " Click a picked card to put it back." : "";
  const more = scene.moreMoves > 0 ? ` ${scene.moreMoves} more moves are not shown.` : "";
  const how = path.length > 0 ? next : whatClicksDo(scene, moves) + putBack + more;
  return [
    make(
      "div",
      "asked",
      make("h2", "", asked, path.length === 0 && tally(scene.picking)),
      path.length === 0 && scene.context && make("p", "", scene.context),
      how && make("p", "", how),
    ),
    make(
      "div",
      "moves",
      ...buttons,
      path.length === 0 && passes?.mayGoToNextTurn && button("move", "Pass to the next turn", toNextTurn),
      cancel && button("move", "Cancel", cancel),
    ),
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
  if (!handOver) return make("div", "cover", make("h2", "", "The game goes on…"));
  const sit = button("move playable", `I am ${named(handOver)}`, () => act("sit"));
  sit.dataset.key = "sit";
  return make("div", "cover", make("h2", "", `Pass the screen to ${named(handOver)}`), sit);
}

/**
 * @param {Table} table
 * @returns {import("./dom.js").Child[]}
 */
export function drawPrompt(table) {
  const { scene, handOver, passes, company, you } = table;
  const waiting = (/** @type {string} */ words) => make("div", "asked waiting", make("h2", "", words));
  if (!scene) return [];
  if (shared.isTelling) return [waiting("Click to skip ahead.")];
  if (handOver) {
    const leave = button("move playable", "Hide my cards", () => act("sit"));
    leave.dataset.key = "leave";
    return [make("div", "asked", make("h2", "", `${named(handOver)} is next`)), make("div", "moves", leave)];
  }
  if (scene.ending) {
    const [headline, ...details] = named(scene.ending).split("\n");
    const again = table.role === "host" && button("move", "New game", () => showNewGame(table));
    const more = details.length > 0 && make("pre", "", details.join("\n").trim());
    return [make("div", "asked ending", make("h2", "", headline), more), make("div", "moves", again)];
  }
  if (movesFrom([]).length > 0) return decision(table, scene);
  if (table.isHeld) {
    const goOn = table.role === "host" && button("move", "Go on", () => ask("pace", { waits: table.isPaced }));
    return [waiting("The game waits where a note was left."), make("div", "moves", goOn)];
  }
  if (passes?.toNextTurn) {
    const stop = button("move", "Stop passing", () => act("pass_to_next_turn", { on: false }));
    return [waiting("Passing to the next turn…"), make("div", "moves", stop)];
  }
  if (passes?.isDue) return [waiting("You have no other move, and pass…")];
  const person = company.find((own) => own.seat === scene.deciding);
  const name = named(scene.deciding ?? "");
  if (person?.isBot && person.seat === you) return [waiting("A bot is playing your seat. The host can give it back.")];
  return [waiting(person?.isAway ? `Waiting for ${name}, who is away…` : `${name} is thinking…`)];
}
