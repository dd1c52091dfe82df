// The page's line to the server: commands go by POST, and each new table comes back on a WebSocket.

import { fill, part } from "./dom.js";

const NOTICE_TIME = 6000;
const RETRY_TIME = 700;
/** The server speaks more often than this, so a line that has been quiet for so long is dead. */
const LONGEST_SILENCE = 25000;

/**
 * `table` is what is drawn, and `latest` what was last sent. They differ while a story is being told.
 * @type {{ table: Table | null, latest: Table | null, isTelling: boolean, redraw: () => void }}
 */
export const shared = { table: null, latest: null, isTelling: false, redraw: () => {} };

let noticeTimer = 0;
/** The run of the server that sent the table. One that is started again counts its versions from 1. */
let run = "";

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
 * @param {string} path
 * @param {BodyInit} body
 * @returns {Promise<Reply>}
 */
export async function post(path, body) {
  try {
    const headers = { "Content-Type": "application/json", "Cardlaw-Run": run };
    const response = await fetch(path, { method: "POST", headers, body });
    /** @type {Reply} */
    const reply = await response.json();
    if (reply.error && response.status !== 409) notify(named(reply.error));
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

/**
 * Keeps a line open for good. `isFresh` says that the message does not follow on from the last.
 * @param {(message: Message, isFresh: boolean) => void} receive
 * @returns {void}
 */
export function listen(receive) {
  const socket = new WebSocket(new URL("socket", location.href).href.replace(/^http/, "ws"));
  let [isFresh, silence] = [true, 0];
  const drop = async () => {
    clearTimeout(silence);
    socket.onmessage = socket.onclose = null;
    socket.close();
    const probe = fetch(".", { method: "HEAD", signal: AbortSignal.timeout(LONGEST_SILENCE) });
    const isGone = (await probe.catch(() => null))?.status === 403;
    const lost = "The line to the table is down. This page will come back to the game when it is up again.";
    fill(part("line"), isGone ? "This link no longer works. Ask the host for a new one." : lost);
    setTimeout(() => listen(receive), isGone ? 10 * RETRY_TIME : RETRY_TIME);
  };
  silence = setTimeout(drop, LONGEST_SILENCE);
  socket.onclose = drop;
  socket.onmessage = ({ data }) => {
    clearTimeout(silence);
    silence = setTimeout(drop, LONGEST_SILENCE);
    /** @type {Partial<Message> & { run?: string }} */
    const { run: sender, table, story = null } = JSON.parse(data);
    run = sender ?? run;
    if (!table) return;
    fill(part("line"));
    receive({ table, story }, isFresh);
    isFresh = false;
  };
}
