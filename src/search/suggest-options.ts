export interface SuggestOptions {
  /** How long to wait for the model before the instant or lexical answer goes out. Without one, it waits. */
  deadlineMs?: number;
  /** Drops the model's work on a keystroke that the reader has typed past. */
  signal?: Pick<AbortSignal, 'aborted'>;
}
