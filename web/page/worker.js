// Runs the engine off the page's thread. One worker holds the session, and another thinks for the bots.

import init, { Table, Thinker } from "../package/engine.js";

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
 * @param {string} packed
 * @returns {Promise<ArrayBuffer>}
 */
function unpack(packed) {
  const letters = atob(packed);
  const bytes = new Uint8Array(letters.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = letters.charCodeAt(at);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).arrayBuffer();
}

/**
 * @param {Task} task
 * @returns {Promise<void>}
 */
async function carryOut({ start, request, edits, turn, decision }) {
  if (start) {
    await init({ module_or_path: await unpack(start.engine) });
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
