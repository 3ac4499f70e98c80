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

/** What the page must know to treat dropped files as `docqac ingest` does. */
export interface FileRules {
  /** The extensions of files that are one document each. */
  documents: string[];
  /** By format, the extensions of files of records. */
  records: Record<string, string[]>;
  /** A regular expression for the names that are passed over in a folder. */
  ignored: string;
  mostBytes: number;
}

export interface RightsResponse {
  mayAdd: boolean;
  files: FileRules;
}
