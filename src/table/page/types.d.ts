/** What the session sends. A token stands for something that can be pointed at, until the table next changes. */
type Token = number;
type Stat = [name: string, value: string];

interface Card {
  name: string;
  text: string;
  /** Null for a card that is remembered and not seen. */
  token: Token | null;
  /** How many like cards lie in this pile. */
  count: number;
  changes: Stat[];
  /** These take the place of its face's badges, if any value has changed. */
  badges?: Badge[];
  depth: number | null;
  picked: boolean;
}

/** `src/faces.rs` composes it, for the table and for printed cards. */
interface Face {
  classes: string;
  hue: number;
  types: string;
  initial: string;
  pips: { rank: string; suit: string; label: string; order: number } | null;
  badges: Badge[];
}

interface Badge {
  property: string;
  label: string;
  value: string;
  kind: "number" | "flag" | "word";
  isChanged: boolean;
  isInNote: boolean;
}

interface Zone {
  name: string;
  parent: string | null;
  /** Whether it is the part of its parent for one value of a tag. */
  isForTag: boolean;
  token: Token;
  inPlay: boolean;
  /** Whether it is the zone that is dealt to, or a part of it. */
  isHand: boolean;
  /** Each seat has its own, but they are read together, in the middle of the table. */
  inMiddle: boolean;
  shape: "pile" | "spread" | "fan" | "row" | "column" | "run";
  isSorted: boolean;
  /** By depth, what has been pointed out about the card there. */
  hints: [number, string[]][];
  /** In the order in which they are drawn. */
  cards: Card[];
  /** From the top down, if moves name them by number. */
  places: Token[];
  gaps: Token[];
  size: number;
  hidden: number;
}

interface Seat {
  name: string;
  token: Token;
  score: string | null;
  stats: Stat[];
  zones: Zone[];
}

interface BoardView {
  stats: Stat[];
  zones: Zone[];
  seats: Seat[];
  stack: { token: Token; words: string }[];
  joins: [from: Token, label: string, to: Token][];
}

interface Move {
  text: string;
  words: string;
  verb: string;
  /** The clicks that make it. Each may be on any one of its tokens. */
  steps: Token[][];
  onCard: boolean;
  /** The pile that it takes a card from, if it has no steps. */
  pile: Token | null;
  /** Where its card goes, if that is no step of its own. */
  destination: Token | null;
  isPlay: boolean;
  opensSet: boolean;
  /** Of moves that differ only in a number: the runs of numbers that are legal. */
  runs?: [least: number, most: number][];
}

interface Choice {
  heading: string;
  text: string;
  options: { move: string; text: string; refusal: string | null }[];
}

interface Rule {
  rule: string | null;
  kind: string;
  text: string;
  origin: string | null;
  file: string;
  line: number;
}

interface Graph {
  states: string[];
  transitions: { from: string; to: string; when: string | null }[];
}

interface Scene extends BoardView {
  phase: string;
  active: string;
  deciding: string | null;
  ending: string | null;
  winners: string[];
  faces: Record<string, Face>;
  addedRules: string[];
  prompt: string | null;
  context: string | null;
  messages: string[];
  panels: { title: string; lines: string[]; shown: boolean }[];
  choices: Choice[];
  picking: { picked: number; fewest: number; most: number | null } | null;
  moves: Move[];
  ranges: Move[];
  canCancel: boolean;
  moreMoves: number;
  takesCards: boolean;
  refused: Move[];
  log: string[];
  /** How many lines of the log come before those. */
  earlierLines: number;
  design: { seed: string; rules: Rule[]; graph: Graph } | null;
}

interface Person {
  seat: string;
  name: string | null;
  isBot: boolean;
  isAway: boolean;
  /** Only the host is sent it. */
  link: string | null;
}

interface Trouble {
  headline: string;
  details: string | null;
  /** The words of a button that takes the changed rules all the same. */
  rewinds?: string;
}

/** What only the host is sent. */
interface Design {
  people: number;
  seats: [fewest: number, most: number];
  scenarios: string[];
  trouble: Trouble | null;
  scenarioTrouble: Trouble | null;
  warnings: { count: number; details: string } | null;
  notes: { by: string; text: string; moves: number; file: string }[];
  watchLink: string | null;
  isPaced: boolean;
}

interface Table extends Partial<Design> {
  version: number;
  title: string;
  role: "host" | "seat" | "watch";
  isShared: boolean;
  /** Whether the bots wait for the host, who has opened a note. */
  isHeld: boolean;
  designer: boolean;
  hostSeesAll: boolean;
  /** The seat that is drawn at the bottom. */
  viewer: string;
  you: string | null;
  company: Person[];
  notice: string | null;
  /** How many notices there have been. */
  notices: number;
  canUndo: boolean;
  undoRequest: { number: number; by: string; waitsFor: string[]; isAsked: boolean } | null;
  passes: { areAutomatic: boolean; isDue: boolean; toNextTurn: boolean; mayGoToNextTurn: boolean } | null;
  /** The person who must take the screen. While it is on its way to them, there is no scene. */
  handOver: string | null;
  /** The cards that have an image. */
  art: string[];
  artEdition: number;
  scene: Scene | null;
}

interface Step {
  lines: string[];
  phase: string;
  /** Whether the game asks for the scores to be shown here. */
  pause: boolean;
  /** A card, and what it acts on. */
  aim: [Token, Token] | null;
  board: BoardView;
}

/** What led from the table before to this one. */
interface Story {
  steps: Step[];
  /** The lines of the log after the last step. */
  rest: string[];
  faces: Record<string, Face>;
}

interface Message {
  table: Table;
  story: Story | null;
}

interface Sourced {
  message: string;
  file?: string | null;
  line?: number | null;
}

interface Answer {
  legal: boolean;
  plain: string;
  reasons: Sourced[];
  remedies: { message: string }[];
}

interface Why extends Answer {
  words: string;
}

interface Past extends Answer {
  history: Sourced[];
}

type Question = { move: string; number?: number } | { pointed: Token[] };

type Hint = { move: string; words: string; expects: string };
type Reply = {
  error?: string;
  /** Whether the error is only that the table has changed. */
  isStale?: boolean;
  why?: Why;
  hints?: Hint[];
  past?: Past;
  source?: [line: number, text: string][];
  scenario?: string;
};

/** How the page reaches its session. */
interface Line {
  send(path: "command" | "load", body: string | Blob): Promise<Reply>;
  /** Keeps the line open for good. `isFresh` says that the message does not follow on from the last. */
  listen(receive: (message: Message, isFresh: boolean) => void): void;
  imageAddress(card: string, edition: number): string;
}
