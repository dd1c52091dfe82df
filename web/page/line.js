// An exported page's line to its session, which is in a worker. It takes the place of `src/table/page/line.js`.

import { button, fill, part } from "../../src/table/page/dom.js";
import { notify } from "../../src/table/page/link.js";
import { showEarlier } from "./earlier.js";
import { openEditor } from "./editor.js";
import { downloadSave, exported } from "./exported.js";
import { keep, recall, setAside } from "./kept.js";

/** @type {Worker | undefined} There is none once the engine has failed. */
let session;
/** @type {Worker | undefined} */
let bots;
/** @type {((reply: Reply) => void)[]} */
const unanswered = [];
/** @type {Map<number, string>} */
const addresses = new Map();

const STOPPED = { error: "The table has stopped." };

/** @type {Line["send"]} */
export function send(_path, request) {
  session?.postMessage({ request });
  return session ? new Promise((answer) => unanswered.push(answer)) : Promise.resolve(STOPPED);
}

/** @type {Line["imageAddress"]} */
export function imageAddress(card) {
  const place = exported.art[card];
  const [head, data] = exported.images[place].split(";base64,");
  // A long address is slow to draw. An SVG keeps its own, since one opened from a blob could run a script as this page.
  if (head.includes("svg")) return exported.images[place];
  const bytes = () => Uint8Array.from(atob(data), (letter) => letter.charCodeAt(0));
  const address =
    addresses.get(place) ?? URL.createObjectURL(new Blob([bytes()], { type: head.slice("data:".length) }));
  addresses.set(place, address);
  return address;
}

/**
 * The rulebook was written at export, so it is offered only while the rules are as they were then.
 * @param {Edits} edits
 * @returns {void}
 */
function offerRulebook(edits) {
  part("rulebook").hidden = exported.files !== null && Object.keys(edits).length > 0;
}

/**
 * @param {string} cause
 * @returns {void}
 */
function fail(cause) {
  for (const worker of [session, bots]) worker?.terminate();
  session = bots = undefined;
  for (const answer of unanswered.splice(0)) answer(STOPPED);
  const advice = exported.files ? "Change the rules, or reload the page," : "Reload the page";
  fill(part("line"), `The engine has stopped: ${cause}. ${advice} to go on from the last move.`);
}

/**
 * @param {(news: News) => void} hear
 * @param {NonNullable<Task["start"]>["opening"]} [opening]
 * @returns {Worker}
 */
function startWorker(hear, opening) {
  const worker = new Worker(exported.worker, { type: "module" });
  worker.onmessage = ({ data }) => hear(JSON.parse(data));
  worker.onerror = ({ message }) => fail(message ?? "this browser cannot run it");
  const { engineSize, table } = exported;
  worker.postMessage({ start: { engine: part("engine").textContent, engineSize, table, opening } });
  return worker;
}

/** @type {Line["listen"]} */
export function listen(receive) {
  let { game, edits, hasSetAside } = recall();
  let isFresh = true;

  /** @param {News} news */
  const hear = (news) => {
    if (news.message) {
      receive(news.message, isFresh);
      isFresh = false;
    } else if (news.reply) {
      unanswered.shift()?.(news.reply);
    } else if (news.keep) {
      game = news.keep;
      keep("game", game);
    } else if (news.turn) {
      bots ??= startWorker(hear);
      bots.postMessage(news);
    } else if (news.decision) {
      session?.postMessage(news);
    } else if (news.download) {
      downloadSave(news.download);
    } else if (news.setAside) {
      setAside("An unfinished game", news.setAside);
    } else if (news.unreadable) {
      setAside("A game that did not open", news.unreadable.save);
      notify(`The kept game does not open: ${news.unreadable.cause}. It is under Earlier.`);
    } else if (news.problems) {
      showProblems?.(news.problems);
    } else if (news.failure) {
      fail(news.failure);
    }
  };
  const start = () => {
    isFresh = true;
    fill(part("line"));
    session = startWorker(hear, { art: Object.keys(exported.art), edits: exported.files && edits, kept: game });
  };
  /** @param {Edits} changed */
  const follow = (changed) => {
    edits = changed;
    offerRulebook(edits);
    if (session) session.postMessage({ edits });
    else start();
  };

  start();
  part("rulebook").setAttribute("href", URL.createObjectURL(new Blob([exported.rulebook], { type: "text/html" })));
  offerRulebook(edits);
  const showProblems = exported.files && openEditor(exported.files, edits, follow);
  fill(part("title"), exported.title);
  part("note").hidden = true;
  part("save").title = "Download a save";
  part("load").after(Object.assign(button("", "Earlier", showEarlier), { id: "earlier" }));
  if (hasSetAside) notify("This page has changed since you were last here. What you had is under Earlier.");
}
