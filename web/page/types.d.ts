/** The texts that differ from the exported ones, by their files' names. */
type Edits = Record<string, string>;

/** What `cardlaw export` puts in the page. */
interface Exported {
  title: string;
  /** How the names of its saves start. */
  stem: string;
  /** It differs between two exports of a game if their rules, position or seats do. */
  edition: string;
  /** The JSON that the engine opens. */
  table: string;
  /** A page of its own. */
  rulebook: string;
  /** Only a page with the editor has them. */
  files: [name: string, text: string][] | null;
  /** Each card's place among the images. */
  art: Record<string, number>;
  images: string[];
  /** The address of `worker.js`. */
  worker: string;
  /** The bytes of the WebAssembly module in gzip. The element `engine` has them, in base 85. */
  engineSize: number;
}

interface KeptGame {
  save: string;
  company: object;
}

/** A game or an edited file that has made way for another. */
interface EarlierWork {
  label: string;
  time: number;
  text: string;
  /** A game has none. */
  file?: string;
}

type Problem = import("../package/values.js").Diagnostic;

/** What a worker is sent. The first is `start`, which has an `opening` for the session and none for the bots. */
interface Task {
  start?: {
    engine: string;
    engineSize: number;
    table: string;
    opening?: { art: string[]; edits: Edits | null; kept: KeptGame | null };
  };
  request?: string | Blob;
  edits?: Edits;
  turn?: string;
  decision?: object;
}

/** What a worker sends back, as JSON. Each has one of these. */
interface News {
  message?: Message;
  /** To the oldest request that has had none. */
  reply?: Reply;
  keep?: KeptGame;
  /** A kept game that does not open. */
  unreadable?: { save: string; cause: string };
  download?: string;
  setAside?: string;
  problems?: Problem[];
  turn?: string;
  decision?: object;
  failure?: string;
}
