// Uses all of the package. It is both run and type-checked, so that the types and the engine cannot part.

import { CardlawError, examples, Game, Position } from "cardlaw";

/**
 * @template T
 * @param {T} found
 * @param {NoInfer<T>} wanted
 */
function same(found, wanted) {
  const [one, other] = [found, wanted].map((value) => JSON.stringify(value));
  if (one !== other) throw new Error(`${one} is not ${other}`);
}

/**
 * @param {CardlawError["kind"]} kind
 * @param {string} words
 * @param {() => unknown} attempt
 */
function fails(kind, words, attempt) {
  try {
    attempt();
  } catch (error) {
    if (error instanceof CardlawError && error.kind === kind && error.message.includes(words)) return error;
    throw error;
  }
  throw new Error(`nothing said "${words}"`);
}

/**
 * The type checker holds `fields` to the type's, and this holds them to the value's.
 * @template {object} T
 * @param {T} value
 * @param {NoInfer<{ [Field in keyof T]: 1 }>} fields
 */
function has(value, fields) {
  same(Object.keys(value).sort(), Object.keys(fields).sort());
}

const leduc = Game.load(examples.leduc, { set: { Ante: 2 } });
same(leduc.players, [2, 2]);
same(leduc.warnings(), []);
const position = leduc.start({ players: 2, seed: 1, deck: ["KS", "JH"] });
same([position.status, position.toMove, position.players, position.game().name], ["deciding", 0, 2, leduc.name]);

const view = position.view(0);
const hand = view.seats[0].zones[0];
same([hand.cards[0].name, view.seats[1].zones[0].hidden, view.seats[0].stats.Stake], ["KS", 1, "2"]);
has(view.seats[0], { player: 1, stats: 1, values: 1, zones: 1 });
has(hand, { name: 1, parent: 1, cards: 1, piles: 1, hidden: 1 });
has(hand.cards[0], { name: 1, seen: 1, depth: 1, changes: 1 });
has(position.legalMoves()[0], { text: 1, operation: 1, args: 1, id: 1 });

const refusal = fails("illegal", "is not allowed", () => position.play("Raise(P2)")).explanation;
same(refusal?.plain, position.why("Raise(P2)").plain);
has(position.why("raise", 0), { move: 1, about: 1, legal: 1, plain: 1, reasons: 1, remedies: 1, history: 1 });
has(position.why("Raise(P2)").reasons[0], { kind: 1, rule: 1, message: 1, file: 1, line: 1 });

const fork = position.fork();
fork.play("raise");
same(position.history(), []);
same(Position.load(fork.save()).view(1), fork.view(1));
same([fork.undo(), fork.undo()], [true, false]);
while (fork.toMove !== null) fork.play(fork.botMove().text);
same([fork.status, fork.winners.length, fork.scores[0] + fork.scores[1]], ["finished", 1, 0]);
fails("request", "nobody has a move", () => fork.botMove("random"));
fork.free();

same(Game.load(examples.hearts, { with: ["jack-of-diamonds"] }).name, "Hearts");

const RULES = `define game "Count" for 1 player.
define property Player.Count (Number) = 0.
define state Main.
define transition Start to Main.
define transition Main to End when false.
define operation Split(Originator (Player)):
    Originator.Count = 1 / Originator.Count.
Split(_) is allowed.
scenario "Begun":
    given state Main.
`;
const counting = Game.load({ "game.law": 'import "parts/rules.law".', "parts/rules.law": RULES }).start();
fails("fault", "parts/rules.law", () => counting.play("split"));
same(counting.status, "failed");
same(Game.load(RULES).start({ scenario: "Begun" }).toMove, 0);
const [mistake] = fails("mistakes", "Mian", () => Game.load(RULES.replace("to Main", "to Mian"))).diagnostics;
same([mistake.file, mistake.line, mistake.severity], ["game.law", 4, "error"]);

fails("request", "`files`", () => Game.load(examples.haerts));
fails("request", "no `game.law`", () => Game.load({}));
fails("request", "not a saved game", () => Position.load("[]"));
fails("request", "no bot", () => position.botMove("clever"));
fails("request", "not 3", () => leduc.start({ players: 3 }));
for (const seed of [-1, 0.5, 2 ** 60, "one"]) fails("request", "is not a seed", () => leduc.start({ seed }));
for (const seat of [-1, 0.5, 2, Number.NaN]) fails("request", "seat", () => position.why("raise", seat));
// @ts-expect-error
fails("request", "`seat`", () => position.view("P2"));
// @ts-expect-error
fails("request", "`move`", () => position.play(3));
// @ts-expect-error
fails("request", "plyers", () => leduc.start({ plyers: 2 }));
