/** The files of each built-in example, as in `Game.load(examples.hearts)`. The build gathers them. */
export const examples: Record<string, Record<string, string>>;
