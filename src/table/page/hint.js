// The moves that a bot in the player's place likes best.

import { open } from "./dialogs.js";
import { button, capitalised, make, part } from "./dom.js";
import { act, named, shared } from "./link.js";
import { play } from "./pointing.js";

/** @returns {Promise<void>} */
export async function showHint() {
  if (part("hint").hasAttribute("disabled") || part("hint").ariaBusy) return;
  const version = shared.table?.version;
  part("hint").ariaBusy = "true";
  const { hints } = await act("hint");
  part("hint").ariaBusy = null;
  if (!hints || version !== shared.table?.version) return;
  const rows = hints.map(({ move, words, expects }) => {
    const choose = () => {
      /** @type {HTMLDialogElement} */ (part("dialog")).close();
      if (version === shared.table?.version) play(move);
    };
    return make("li", "", button("", capitalised(named(words)), choose), make("small", "", capitalised(expects)));
  });
  open("Best first", make("p", "", "A bot tried these out, from what you can see."), make("ol", "proof", ...rows));
}
