const assert = require("node:assert/strict");
const { readFileSync } = require("node:fs");
const { join } = require("node:path");
const { test } = require("node:test");
const oniguruma = require("vscode-oniguruma");
const textmate = require("vscode-textmate");

async function load() {
  await oniguruma.loadWASM(readFileSync(require.resolve("vscode-oniguruma/release/onig.wasm")));
  const path = join(__dirname, "cardlaw.tmLanguage.json");
  const registry = new textmate.Registry({
    onigLib: Promise.resolve(oniguruma),
    loadGrammar: async () => textmate.parseRawGrammar(readFileSync(path, "utf8"), path),
  });
  return (await registry.loadGrammar("source.cardlaw")) ?? assert.fail("the grammar did not load");
}

const loaded = load();

/**
 * Each token's text, with its innermost scope less the `.cardlaw`.
 * @param {string} source
 * @returns {Promise<Map<string, string>>}
 */
async function scopes(source) {
  const grammar = await loaded;
  const found = new Map();
  let stack = textmate.INITIAL;
  for (const line of source.split("\n")) {
    const { tokens, ruleStack } = grammar.tokenizeLine(line, stack);
    stack = ruleStack;
    for (const token of tokens) {
      found.set(line.slice(token.startIndex, token.endIndex), token.scopes.at(-1)?.replace(/\.cardlaw$/, ""));
    }
  }
  return found;
}

/** @type {[source: string, expected: Record<string, string>][]} */
const CASES = [
  ['stop. // if "so"', { stop: "keyword.control", '// if "so"': "comment.line.double-slash" }],
  ["/* one\nif two\n*/ stop.", { "if two": "comment.block", stop: "keyword.control" }],
  [
    'tell P1 "a // b {Card.Weight} \\" {{c}}".',
    {
      "a // b ": "string.quoted.double",
      "{": "punctuation.section.embedded.begin",
      Weight: "variable.other.property",
      '\\"': "constant.character.escape",
      c: "string.quoted.double",
    },
  ],
  ["tell P1 “so {Roll}” else", { "so ": "string.quoted.other", Roll: "entity.name.type", else: "keyword.control" }],
  ['tell P1 "never closed {\nstop.', { "never closed {": "string.quoted.double", stop: "keyword.control" }],
  [
    "Card (2):\n    Name: Jack of all 4 // note\n    Weight: 3",
    {
      Card: "entity.name.tag",
      Name: "entity.name.tag",
      "Jack of all 4": "string.unquoted",
      "// note": "comment.line.double-slash",
      Weight: "entity.name.tag",
      3: "constant.numeric",
    },
  ],
  ["Card: Name: Old Guard", { "Old Guard": "string.unquoted" }],
  ['Description: "Halt" is all it says', { '"Halt" is all it says': "string.unquoted" }],
  ['Description: "Stands guard." // note', { "Stands guard.": "string.quoted.double" }],
  ['Description: is "{State.Food} sacks"', { is: "keyword.operator.expression", Food: "variable.other.property" }],
  ["Card for each Rank, Suit:", { Card: "entity.name.tag", Suit: "entity.name.type" }],
  ['Effect "Feast" saying "Eat":', { Effect: "entity.name.tag", saying: "keyword.other" }],
  ["during Main:", { Main: "entity.name.type" }],
  [
    "Play(_, Card is in *.Hand) is not allowed if able.",
    {
      Play: "entity.name.function",
      _: "variable.language",
      is: "keyword.operator.expression",
      Hand: "variable.other.property",
      "is not allowed": "keyword.control.verdict",
      "if able": "keyword.control.verdict",
    },
  ],
  ["P2.Größe += 0.75.", { P2: "variable.language", Größe: "variable.other.property", 0.75: "constant.numeric" }],
  ["Owner draws Épée.", { draws: "support.function", Épée: "entity.name.type" }],
  ["import std.hands.", { import: "storage.type", hands: "variable.other.property" }],
];

for (const [source, expected] of CASES) {
  test(JSON.stringify(source), async () => {
    const found = await scopes(source);
    assert.deepEqual(Object.fromEntries(Object.keys(expected).map((text) => [text, found.get(text)])), expected);
  });
}

test("the grammar knows every keyword of the language", async () => {
  const tokens = readFileSync(join(__dirname, "../../lang/src/syntax/token.rs"), "utf8");
  const keywords = tokens.match(/const KEYWORDS\b[^=]*=([^;]*);/)?.[1].match(/\w+/g) ?? [];
  assert.ok(keywords.length > 100, "KEYWORDS was not found in token.rs");
  const found = await scopes(keywords.join("\n"));
  const unknown = keywords.filter((word) => !/^(keyword|storage|\w+\.language)\b/.test(found.get(word) ?? ""));
  assert.deepEqual(unknown, []);
});
