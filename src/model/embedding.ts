export const EMBEDDING_SIZE = 384;
/** Of one text, without its opening and closing marks. */
export const MOST_TOKENS = 254;
/** Token states are bytes, with this many steps in a unit. */
export const STATE_STEPS = 24;

/** MiniLM's contextual state for each token of a text that it reads. */
export interface TokenStates {
  /** By token: its offset in the text. */
  starts: number[];
  /** A row of EMBEDDING_SIZE for the text's opening mark, for each token, and for its closing mark. */
  rows: Int8Array;
}

export interface Embedder {
  /** The embedder's id, as manifests record it. Compare two with `isSameEmbedder`. */
  readonly name: string;
  /** Embedders with one recipe give a text the very same results. Those with one name give results that compare. */
  readonly recipe: string;
  /** Only the chunk encoder gives them. */
  readonly hasTokenStates: boolean;
  /** One row of unit length for each text. A row never depends on the other texts. */
  embed(texts: string[], onStates?: (text: number, states: TokenStates) => void): Promise<Float32Array>;
}

/** Scales each row of EMBEDDING_SIZE to unit length, in place. */
export function scaleToUnit(rows: Float32Array): Float32Array {
  for (let start = 0; start < rows.length; start += EMBEDDING_SIZE) {
    let squares = 0;
    for (let at = start; at < start + EMBEDDING_SIZE; at++) squares += rows[at] ** 2;
    const length = Math.sqrt(squares) || 1;
    for (let at = start; at < start + EMBEDDING_SIZE; at++) rows[at] /= length;
  }
  return rows;
}
