// Plays each example with bots, and prints its moves and the last view.

import { examples, Game } from "cardlaw";

const [most, searched] = process.argv.slice(2).map(Number);
const games = {};
for (const [name, files] of Object.entries(examples)) {
  const position = Game.load(files).start({ seed: String(2n ** 64n - 8n) });
  for (let made = 0; position.toMove !== null && made < most; made++) {
    position.play(position.botMove(made < searched ? "search:4" : "random").text);
  }
  games[name] = { moves: position.history().map(({ move }) => move), view: position.view(0) };
}
console.log(JSON.stringify(games));
