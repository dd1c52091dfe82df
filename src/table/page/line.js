// The page's line to the server: commands go by POST, and each new table comes back on a WebSocket.
// An exported page has `web/page/line.js` in place of this file.

import { fill, part } from "./dom.js";

const RETRY_TIME = 700;
/** The server speaks more often than this, so a line that has been quiet for so long is dead. */
const LONGEST_SILENCE = 25000;

/** The run of the server that sent the table. One that is started again counts its versions from 1. */
let run = "";

/** @type {Line["send"]} */
export async function send(path, body) {
  const headers = { "Content-Type": "application/json", "Cardlaw-Run": run };
  const response = await fetch(path, { method: "POST", headers, body });
  return { ...(await response.json()), isStale: response.status === 409 };
}

/** @type {Line["imageAddress"]} */
export function imageAddress(card, edition) {
  return `art/${encodeURIComponent(card)}?${edition}`;
}

/** @type {Line["listen"]} */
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
