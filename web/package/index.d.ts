export { Game, Position } from "./engine.js";
export { CardlawError } from "./error.js";
export { examples } from "./examples.js";
export type * from "./values.js";
