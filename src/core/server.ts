export interface Server {
  url: string;
  /** Stops listening, and lets the requests under way finish. */
  close(): Promise<void>;
}
