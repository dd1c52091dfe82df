// What the engine takes and gives. The answers have the fields of the command's JSON.

/** Changes to a game as it loads, as `--set`, `--with` and `--decks` make them. */
export interface Changes {
  /** By an option's name, or as in `Island.Cost`. A string is read as the language reads it. */
  set?: Record<string, string | number | boolean>;
  with?: string[];
  decks?: string[];
}

export interface Deal {
  /** The default is the fewest. */
  players?: number;
  /** A large one must be a string. The default is a new one. */
  seed?: number | string;
  /** The cards that the first shuffle puts on top. */
  deck?: string[];
  /** Starts where this scenario ends, in place of all the above. */
  scenario?: string;
}

/**
 * `random`, `search:N`, one of the game's own bots or `search:N+BOT`. For a file that `cardlaw train` wrote, give its parsed
 * JSON, and a name such as `mine.bot.json` or `search:50+mine.bot.json`.
 */
export type Bot = string | { name: string; trained: object };

export interface Move {
  /** Such as `Play(P1, "QS")`. It is unique among the legal moves. */
  text: string;
  operation: string;
  args: string[];
  /** Its number in the game's action space, which is the same in every position. */
  id: number | null;
}

interface Placed {
  file: string | null;
  /** Counted from 1. */
  line: number | null;
}

export interface Diagnostic extends Placed {
  severity: "error" | "warning";
  /** The kind of mistake, such as `unknown-name`. Unlike the message, it stays the same from one version to the next. */
  code: string;
  message: string;
  help: string | null;
}

export interface Reason extends Placed {
  kind: string;
  rule: string | null;
  message: string;
}

/** A way past a refusal: the `moves` to make first, or a like move to make `instead`. */
export interface Remedy {
  message: string;
  moves: string[];
  instead: string | null;
}

export interface Happening extends Placed {
  message: string;
  /** The number of the move that it came of, or 0 for the set-up. */
  move: number | null;
  from: string | null;
  to: string | null;
  rule: string | null;
  card: string | null;
}

export interface Explanation {
  /** What was asked about, written in full. */
  move: string;
  about: "move" | "value" | "card" | "rule" | "line" | "deck";
  legal: boolean;
  /** What it comes to, if a value was asked about. */
  value?: string;
  /** The answer for a player, in a sentence or two. */
  plain: string;
  /** The most telling first. */
  reasons: Reason[];
  remedies: Remedy[];
  history: Happening[];
}

/** Values as a player reads them. */
export type Stats = Record<string, string>;

/** A seat, a card, a zone, a phase and a tag are their names. `empty`, and a card that the seat cannot see, are null. */
export type Value = number | boolean | string | null | { zone: string; place: number } | Value[];

export type Values = Record<string, Value>;

export interface Zone {
  name: string;
  parent: string | null;
  /** Those that the seat sees, or knows to be there. A card has `values` if some are not as printed. */
  cards: { name: string; seen: boolean; depth: number | null; changes: Stats; values?: Values }[];
  /** The same, with like cards counted. */
  piles: { name: string; count: number; changes: Stats }[];
  /** How many others there are. */
  hidden: number;
  hints?: { depth: number; facts: string[] }[];
}

export interface Choice {
  card: string;
  heading: string;
  description: string;
  options: { move: string; label: string; text: string; refusal: string | null }[];
}

/** Seats are named here as in the log: `P1` and so on. */
export interface View {
  player: string;
  phase: string;
  active: string;
  deciding: string | null;
  prompt: string | null;
  stats: Stats;
  values: Values;
  zones: Zone[];
  seats: { player: string; stats: Stats; values: Values; zones: Zone[] }[];
  stack: string[];
  rules: string[];
  messages: string[];
  panels: { title: string; lines: string[]; shown: boolean }[];
  choices: Choice[];
  log: string[];
}
