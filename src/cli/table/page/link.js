// The page's one line to the server, and the table as it was last sent.

import { fill, part } from "./dom.js";

const NOTICE_TIME = 6000;
const RUN = "Cardlaw-Run";

/** @type {{ table: Table | null, redraw: () => void }} */
export const shared = { table: null, redraw: () => {} };

let noticeTimer = 0;
/** The run of the server that sent the table. One that is started again counts its versions from 1. */
let run = "";

/**
 * @param {string} text
 * @returns {void}
 */
export function notify(text) {
  const notice = part("notice");
  fill(notice, text);
  notice.hidden = false;
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(() => {
    notice.hidden = true;
  }, NOTICE_TIME);
}

/**
 * A reply that holds a table is drawn, and a refusal is shown.
 * @param {string} path
 * @param {BodyInit} body
 * @returns {Promise<Reply>}
 */
export async function post(path, body) {
  /** @type {Reply & { error?: string }} */
  let reply;
  let sender = "";
  try {
    const headers = { "Content-Type": "application/json", ...(run && { [RUN]: run }) };
    const response = await fetch(path, { method: "POST", headers, body });
    sender = response.headers.get(RUN) ?? "";
    reply = await response.json();
  } catch {
    notify("The table does not answer. Start `cardlaw table` again to go on.");
    return {};
  }
  if (reply.error) notify(reply.error);
  // Replies can overtake one another.
  if (reply.version && (sender !== run || reply.version > (shared.table?.version ?? 0))) {
    if (sender !== run) part("notice").hidden = true;
    if (reply.trouble && !reply.notice) part("notice").hidden = true;
    if (reply.notice && reply.notice !== shared.table?.notice) notify(reply.notice);
    shared.table = /** @type {Table} */ (reply);
    run = sender;
    shared.redraw();
  }
  return reply;
}

/**
 * @param {string} cmd
 * @param {object} fields
 * @returns {Promise<Reply>}
 */
export function ask(cmd, fields = {}) {
  return post("command", JSON.stringify({ cmd, ...fields }));
}

/**
 * For a command that is about the table as it is drawn now.
 * @param {string} cmd
 * @param {object} fields
 * @returns {Promise<Reply>}
 */
export function act(cmd, fields = {}) {
  return ask(cmd, { version: shared.table?.version ?? 0, ...fields });
}
