/** A report on long work. The display derives the rate and the time left. */
export interface Progress {
  task: string;
  unit: string;
  done: number;
  total?: number;
}

/** How long work talks to whoever started it. */
export interface Reporter {
  progress(progress: Progress): void;
  /** Something that the user should know, such as why work has paused. Never a prefix or a credential. */
  notice(message: string): void;
}

export const SILENT: Reporter = { progress() {}, notice() {} };
