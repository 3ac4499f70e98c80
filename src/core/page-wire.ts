import type { DocumentResponse } from './wire.js';

/** A heading without its marks, a paragraph, or the inside of a code fence. */
export interface TextBlock {
  kind: 'heading' | 'code' | 'paragraph';
  /** From 1 for a heading; 0 for the other kinds. */
  level: number;
  start: number;
  end: number;
}

/** A document as the reading page shows it. Text and blocks travel together, so that they are of one version. */
export type ReadingResponse = DocumentResponse & { blocks: TextBlock[] };

export interface RightsResponse {
  mayAdd: boolean;
}
