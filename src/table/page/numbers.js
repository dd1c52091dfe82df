// A move that takes a number: a slider, a field, and one button.

import { capitalised, fill, make } from "./dom.js";
import { act, named, shared } from "./link.js";
import { play } from "./pointing.js";

/** @type {{ scene?: Scene | null, values: Map<string, string> }} What has been typed outlasts a redraw of one scene. */
const typed = { values: new Map() };

/**
 * @param {Move} move
 * @returns {HTMLElement}
 */
export function numberField({ text, words, runs = [] }) {
  if (typed.scene !== shared.table?.scene) Object.assign(typed, { scene: shared.table?.scene, values: new Map() });
  const [min, max] = [String(runs[0][0]), String(runs[runs.length - 1][1])];
  const settings = { min, max, step: "1", value: typed.values.get(text) ?? min, ariaLabel: capitalised(words) };
  const slider = Object.assign(make("input", ""), { type: "range" }, settings);
  const field = Object.assign(make("input", ""), { type: "number" }, settings);
  const [send, refusal] = [make("button", "move"), make("small", "refusal")];
  const isLegal = () =>
    Number.isInteger(field.valueAsNumber) &&
    runs.some(([least, most]) => least <= field.valueAsNumber && field.valueAsNumber <= most);
  const update = async () => {
    const { value, valueAsNumber: number } = field;
    typed.values.set(text, value);
    fill(send, `${capitalised(named(words))} ${value}`);
    send.classList.toggle("playable", isLegal());
    send.disabled = !isLegal();
    fill(refusal, !isLegal() && `Choose a whole number from ${min} to ${max}.`);
    const why = !isLegal() && Number.isSafeInteger(number) && (await act("why", { move: text, number })).why;
    if (why && field.value === value) fill(refusal, named(why.plain));
  };
  slider.addEventListener("input", () => {
    field.value = slider.value;
    update();
  });
  field.addEventListener("input", () => {
    slider.value = field.value;
    update();
  });
  const form = Object.assign(make("form", "number-move", slider, field, send, refusal), { noValidate: true });
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    if (isLegal()) play(text, field.valueAsNumber);
  });
  field.dataset.key = `${text} field`;
  update();
  return form;
}
