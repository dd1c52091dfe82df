// Elements are built from nodes and text, never from markup, so nothing written on a card can run.

/** @typedef {Node | string | false | null | undefined} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} classes
 * @param {Child[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function make(tag, classes, ...children) {
  const element = document.createElement(tag);
  element.className = classes;
  fill(element, ...children);
  return element;
}

/**
 * @param {Element} element
 * @param {Child[]} children
 * @returns {void}
 */
export function fill(element, ...children) {
  element.replaceChildren(...children.flatMap((child) => (child ? [child] : [])));
}

/**
 * @param {string} classes
 * @param {Child} label
 * @param {() => void} act
 * @returns {HTMLButtonElement}
 */
export function button(classes, label, act) {
  const element = make("button", classes, label);
  element.type = "button";
  element.addEventListener("click", (event) => {
    event.stopPropagation();
    act();
  });
  return element;
}

/**
 * @param {string} id
 * @returns {HTMLElement}
 */
export function part(id) {
  const element = document.getElementById(id);
  if (!element) throw new Error(`the page has no #${id}`);
  return element;
}

/**
 * "LeftArm" to "Left Arm".
 * @param {string} name
 * @returns {string}
 */
export function spaced(name) {
  return name.replace(/(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll})/gu, " ");
}

/**
 * @param {string} text
 * @returns {string}
 */
export function capitalised(text) {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/**
 * @param {Stat} stat
 * @param {string} classes
 * @returns {HTMLElement}
 */
export function chip([name, value], classes = "") {
  return make(
    "span",
    `chip ${classes}`,
    spaced(name),
    value && make("b", "", value === "true" ? "yes" : value === "false" ? "no" : value),
  );
}

/**
 * A page that is not served securely has no clipboard, and must copy what is selected.
 * @param {HTMLElement} element
 * @returns {Promise<void>}
 */
export async function copyText(element) {
  getSelection()?.selectAllChildren(element);
  if (navigator.clipboard) await navigator.clipboard.writeText(element.textContent ?? "");
  else document.execCommand("copy");
}

/**
 * @param {string} label
 * @param {boolean} isOn
 * @param {(isOn: boolean) => void} change
 * @returns {HTMLElement}
 */
export function checkbox(label, isOn, change) {
  const input = Object.assign(make("input", ""), { type: "checkbox", checked: isOn });
  input.dataset.key = label;
  input.addEventListener("change", () => change(input.checked));
  return make("label", "switch", input, label);
}
