// What all of the page shares: the table, notices, and the commands that go down the line.

import { fill, part } from "./dom.js";

const NOTICE_TIME = 6000;

/**
 * `table` is what is drawn, and `latest` what was last sent. They differ while a story is being told.
 * @type {{ table: Table | null, latest: Table | null, isTelling: boolean, redraw: () => void }}
 */
export const shared = { table: null, latest: null, isTelling: false, redraw: () => {} };

let noticeTimer = 0;
/** @type {Line["send"]} */
let send;

/**
 * The line is handed in, since an exported page's line itself uses this file.
 * @param {Line["send"]} sender
 * @returns {void}
 */
export function connect(sender) {
  send = sender;
}

/**
 * Puts the players' names in place of their seats.
 * @param {string} text
 * @returns {string}
 */
export function named(text) {
  const company = shared.latest?.company ?? [];
  return text.replace(
    /(?<![\p{L}\p{N}])P\d+(?![\p{L}\p{N}])/gu,
    (seat) => company.find((own) => own.seat === seat)?.name ?? seat,
  );
}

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
 * A refusal is shown, unless it is only that the table has changed: the new one says so better.
 * @param {"command" | "load"} path
 * @param {string | Blob} body
 * @returns {Promise<Reply>}
 */
export async function post(path, body) {
  try {
    const reply = await send(path, body);
    if (reply.error && !reply.isStale) notify(named(reply.error));
    return reply;
  } catch {
    const error = "The table does not answer.";
    notify(error);
    return { error };
  }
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
