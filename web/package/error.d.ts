import type { Diagnostic, Explanation } from "./values.js";

/** What the engine throws. Its message is the one that the command would print. */
export class CardlawError extends Error {
  private constructor();
  /** The files have mistakes, the request makes no sense, the move is illegal, or a rule failed during play. */
  readonly kind: "mistakes" | "request" | "illegal" | "fault";
  /** The code of its first mistake, or `illegal-move`. */
  readonly code: string;
  /** An illegal move has none. */
  readonly diagnostics: Diagnostic[];
  /** Why the move is illegal. */
  readonly explanation: Explanation | null;
}
