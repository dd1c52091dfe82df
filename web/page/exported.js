// What the page was exported with.

import { make, part } from "../../src/table/page/dom.js";

/** @type {Exported} */
export const exported = JSON.parse(part("export").textContent ?? "");

/**
 * @param {string} name
 * @param {string} text
 * @returns {void}
 */
function download(name, text) {
  const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  Object.assign(make("a", ""), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

/**
 * @param {string} save
 * @returns {void}
 */
export function downloadSave(save) {
  download(`${exported.stem}.save.json`, save);
}

/**
 * A workbook's tab is edited as CSV, so it is downloaded as that.
 * @param {string} file
 * @param {string} text
 * @returns {void}
 */
export function downloadFile(file, text) {
  const name = file.slice(file.lastIndexOf("/") + 1);
  download(/\.(law|csv|tsv|txt)$/i.test(name) ? name : `${name}.csv`, text);
}
