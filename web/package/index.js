// Starts the engine as it is imported, in Node or in a browser.

import init from "./engine.js";

const module = new URL("engine_bg.wasm", import.meta.url);
// Node cannot fetch a file. The name is in a variable so that a bundler for browsers does not look for it.
const files = "node:fs/promises";
const isFile = module.protocol === "file:";
await init({
  module_or_path: isFile ? (await import(/* @vite-ignore */ /* webpackIgnore: true */ files)).readFile(module) : module,
});

export { Game, Position } from "./engine.js";
export { CardlawError } from "./error.js";
export { examples } from "./examples.js";
