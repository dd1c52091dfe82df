// Runs the engine off the page's thread. One worker holds the session, and another thinks for the bots.

import init, { Table, Thinker } from "../package/engine.js";

/** The digits of Z85, with `~` for `<`. */
const Z85 = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&~>()[]{}@%$#";

/** @type {Table | undefined} */
let table;
/** @type {Thinker | undefined} */
let thinker;
let timer = 0;
/** Each task waits for the one before it. */
let queue = Promise.resolve();

/**
 * @param {News} news
 * @returns {void}
 */
function tell(news) {
  postMessage(JSON.stringify(news));
}

/**
 * Undoes `base85` of `src/cli/export/page.rs`, and then gzip.
 * @param {string} letters
 * @param {number} size
 * @returns {Promise<ArrayBuffer>}
 */
function unpack(letters, size) {
  const digits = new Uint8Array(128);
  for (const [digit, letter] of [...Z85].entries()) digits[letter.charCodeAt(0)] = digit;
  const words = new DataView(new ArrayBuffer((letters.length / 5) * 4));
  for (let at = 0; at < letters.length / 5; at++) {
    let word = 0;
    for (let place = 0; place < 5; place++) word = word * 85 + digits[letters.charCodeAt(5 * at + place)];
    words.setUint32(4 * at, word);
  }
  const bytes = new Uint8Array(words.buffer, 0, size);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).arrayBuffer();
}

/**
 * @param {Task} task
 * @returns {Promise<void>}
 */
async function carryOut({ start, request, edits, turn, decision }) {
  if (start) {
    await init({ module_or_path: await unpack(start.engine, start.engineSize) });
    if (start.opening) table = new Table(start.table, start.opening);
    else thinker = new Thinker(start.table);
  }
  if (turn && thinker) tell({ decision: thinker.decide(turn) });
  if (!table) return;
  if (edits) table.edit(edits);
  if (decision) table.accept(decision);
  const reply =
    request instanceof Blob
      ? table.load(new Uint8Array(await request.arrayBuffer()))
      : request && table.answer(request);
  const wait = table.advance();
  for (const event of table.events()) postMessage(event);
  if (reply) postMessage(`{"reply":${reply}}`);
  clearTimeout(timer);
  if (wait !== undefined) timer = setTimeout(() => take({}), Math.ceil(wait));
}

/**
 * @param {Task} task
 * @returns {void}
 */
function take(task) {
  queue = queue.then(() => carryOut(task)).catch((error) => tell({ failure: String(error?.message ?? error) }));
}

addEventListener("message", ({ data }) => take(data));
