import type { Document, Span } from './document.js';
import type { Failure } from './errors.js';
import type { DocumentState } from './manifest.js';

export type Mode = 'instant' | 'guided';

/** The document's text (DocC), its logged queries (DocQ), the collection's logged queries, or the decoder. */
export type Source = 'document' | 'document-log' | 'global-log' | 'model';

export interface SuggestRequest {
  prefix: string;
  /** Without one, the whole collection answers. */
  document?: string;
  size?: number;
  mode?: Mode;
  /** False turns typo correction off. */
  typos?: boolean;
}

export interface Suggestion {
  text: string;
  /** From 0 to 1, and never rising down a list. */
  score: number;
  source: Source;
  /** How many times the text occurs in the document. */
  count: number;
  /** In a collection-wide answer, the document that gave most to this suggestion. */
  document?: string;
}

export interface SuggestResponse {
  suggestions: Suggestion[];
  /** The mode that answered: `instant` where a guided request fell back. */
  mode: Mode;
  tookMs: number;
}

export interface PassagesRequest {
  query: string;
  document?: string;
  size?: number;
}

export interface Passage {
  document: string;
  /** The document's title. */
  title?: string;
  /** The document's text from `start` to `end`. */
  snippet: string;
  start: number;
  end: number;
  /** Where the query, or else its words, stand in this passage. Offsets are the document's. */
  matches: Span[];
  page?: number;
  heading?: string;
  url?: string;
}

export interface PassagesResponse {
  passages: Passage[];
}

export interface MatchesResponse {
  /** Every place in the document that the query leads to, in reading order. */
  matches: Span[];
}

export interface DocumentSummary {
  id: string;
  state: DocumentState;
  title?: string;
  url?: string;
  language?: string;
  words?: number;
  error?: Failure;
}

export interface DocumentListResponse {
  documents: DocumentSummary[];
  /** Pass as `after` for the next page. */
  next?: string;
}

/** The text is absent until the document has been published. */
export type DocumentResponse = DocumentSummary & Partial<Document>;

/** A search that was made. */
export interface Search {
  query: string;
  document?: string;
  user?: string;
}

/** One line of a query log. With a user it is a posted search; without, a count that an admin vouches for. */
export interface QueryRecord extends Search {
  count?: number;
  /** An ISO date; the day of the import where absent. */
  day?: string;
  /** An export writes these two in place of `user`. */
  userHash?: string;
  userKey?: string;
  /** An export writes this for what an admin imported, as opposed to what was posted. For a count it names the import. */
  batch?: string;
  /** An export sets this on a search that is withheld, since an edit took its words from the document. */
  lost?: number[];
  /** An export sets this on the searches of a protected collection. Only a protected one takes them. */
  isProtected?: boolean;
}

export interface ErrorResponse {
  error: Failure;
}
