// The types of `engine.js`, which the build makes from `web/src`. Seats are counted from 0, so P1 is 0.

import type { Bot, Changes, Deal, Diagnostic, Explanation, Move, View } from "./values.js";

/** Starts the engine from its module's address or bytes. Importing `cardlaw` does it; `cardlaw/engine` leaves it to you. */
export default function init(from?: { module_or_path: string | object }): Promise<unknown>;

/** A checked game. */
export class Game {
  private constructor();
  /** Loads one text, or texts by their paths, among which is `game.law`. They may import the standard bundles. */
  static load(files: string | Record<string, string>, changes?: Changes): Game;
  readonly name: string;
  readonly players: [fewest: number, most: number];
  /** Sentences that are well formed, but probably not what was meant. */
  warnings(): Diagnostic[];
  /** Sets the game up and runs it to its first decision. One seed and one series of moves always give one game. */
  start(deal?: Deal): Position;
  /** Gives its memory back now, and not when it is collected. */
  free(): void;
}

/** A game in progress. */
export class Position {
  private constructor();
  /** Opens what `save` gave, or a save that the command wrote. */
  static load(save: string): Position;
  readonly players: number;
  /** It is stalled if the deciding seat has no legal move, and failed if a rule has. */
  readonly status: "deciding" | "finished" | "stalled" | "failed";
  /** The seat that decides, while one does. */
  readonly toMove: number | null;
  readonly scores: number[];
  /** The seats that won, once the game is finished. */
  readonly winners: number[];
  game(): Game;
  /** The moves so far, with nothing hidden. */
  history(): { seat: number | null; move: string }[];
  /** In a stable order. */
  legalMoves(): Move[];
  /** Makes a move, written in full, as `Play(P1, "QS")`, or loosely, as `play qs`. An illegal one changes nothing. */
  play(move: string): void;
  /** Takes back the last move, and gives whether there was one. */
  undo(): boolean;
  /**
   * Why a move is legal or not, or how a value, a card, a rule or a line of the log came about. With a seat, it tells
   * only what that seat may know.
   */
  why(topic: string, seat?: number): Explanation;
  /** All that one seat knows, and nothing else. */
  view(seat: number): View;
  /** What a bot would play for the deciding seat. The default is `search:200`. It has no time limit. */
  botMove(bot?: Bot): Move;
  /** An independent copy. */
  fork(): Position;
  /** The game so far, as JSON. It holds the rules, and gives away every card. */
  save(): string;
  /** Gives its memory back now, and not when it is collected. A search that forks a great deal should call it. */
  free(): void;
}

/** The session of an exported page. Like its JSON, it is for that page alone, and may change. */
export class Table {
  constructor(table: string, opening: object);
  answer(request: string): string;
  load(save: Uint8Array): string;
  edit(edits: Record<string, string>): void;
  accept(decision: object): void;
  /** Gives the milliseconds after which to call it again, unless it waits for a request or a decision. */
  advance(): number | undefined;
  events(): string[];
  free(): void;
}

/** The bots of an exported page. */
export class Thinker {
  constructor(table: string);
  decide(turn: string): object;
  free(): void;
}
