/** What the server sends. A token stands for something that can be pointed at, until the table next changes. */
type Token = number;
type Stat = [name: string, value: string];

interface Card {
  name: string;
  text: string;
  /** Null for a card that is remembered and not seen. */
  token: Token | null;
  changes: Stat[];
  depth: number | null;
}

interface Face {
  types: string[];
  stats: Stat[];
}

interface Zone {
  name: string;
  parent: string | null;
  token: Token;
  inPlay: boolean;
  /** Whether it is the zone that is dealt to, or a part of it. */
  isHand: boolean;
  /** Each seat has its own, but they are read together, in the middle of the table. */
  inMiddle: boolean;
  /** Whether its hidden cards lie face down among the others. */
  liesOpen: boolean;
  /** By depth, what has been pointed out about the card there. */
  hints: [number, string[]][];
  cards: Card[];
  /** Known cards that were too many to send. */
  more: number;
  hidden: number;
}

interface Seat {
  name: string;
  token: Token;
  stats: Stat[];
  zones: Zone[];
}

interface Move {
  text: string;
  words: string;
  /** The clicks that make it. Each may be on any one of its tokens. */
  steps: Token[][];
  onCard: boolean;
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

interface Scene {
  phase: string;
  active: string;
  deciding: string | null;
  ending: string | null;
  stats: Stat[];
  zones: Zone[];
  seats: Seat[];
  faces: Record<string, Face>;
  stack: { token: Token; words: string }[];
  addedRules: string[];
  prompt: string | null;
  context: string | null;
  messages: string[];
  panels: { title: string; lines: string[]; shown: boolean }[];
  choices: Choice[];
  moves: Move[];
  moreMoves: number;
  takesCards: boolean;
  refused: Move[];
  log: string[];
  /** How many lines of the log come before those. */
  earlierLines: number;
  design: { seed: string; rules: Rule[]; graph: Graph } | null;
}

interface Table {
  version: number;
  title: string;
  designer: boolean;
  viewer: string;
  people: number;
  seats: [fewest: number, most: number];
  scenarios: string[];
  notice: string | null;
  trouble: { headline: string; details: string | null; rewinds?: boolean } | null;
  /** That a file or a sheet may have been misread. */
  warnings: { count: number; details: string } | null;
  canUndo: boolean;
  botToMove: boolean;
  /** The person who must take the screen. While it is on its way to them, there is no scene. */
  handOver: string | null;
  scene: Scene | null;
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

type Question = { move: string } | { pointed: Token[] };

type Reply = Partial<Table> & { why?: Why; past?: Past; source?: [line: number, text: string][]; scenario?: string };
