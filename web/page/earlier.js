// The list of the games and edits that have made way for others.

import { open } from "../../src/table/page/dialogs.js";
import { button, make, part } from "../../src/table/page/dom.js";
import { post } from "../../src/table/page/link.js";
import { downloadFile, downloadSave } from "./exported.js";
import { earlierWork, keepEarlierWork, MOST_EARLIER, movesIn } from "./kept.js";

/** @returns {void} */
function close() {
  /** @type {HTMLDialogElement} */ (part("dialog")).close();
}

/**
 * @param {EarlierWork} work
 * @returns {HTMLElement}
 */
function drawWork({ label, time, text, file }) {
  const resume = () => {
    close();
    post("load", new Blob([text]));
  };
  const forget = () => {
    keepEarlierWork(earlierWork().filter((own) => own.text !== text));
    showEarlier();
  };
  const facts = `${file ?? `move ${movesIn(text)}`}, ${new Date(time).toLocaleString()}`;
  return make(
    "li",
    "",
    make("span", "", label, make("small", "", facts)),
    !file && button("", "Open", resume),
    button("", "Download", () => (file ? downloadFile(file, text) : downloadSave(text))),
    button("", "Forget", forget),
  );
}

/** @returns {void} */
export function showEarlier() {
  close();
  const about = `This browser keeps the last ${MOST_EARLIER} unfinished games or edits that made way for others.`;
  const rows = earlierWork().map(drawWork);
  open("Earlier", make("p", "", about), rows.length > 0 ? make("ul", "earlier", ...rows) : "There are none.");
}
