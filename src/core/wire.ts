// A shape that crosses HTTP is one TypeBox schema, which gives its type, its serialiser and its part of /openapi.json.
// Outside the server, use `import type`: loading TypeBox would slow every command and enlarge the panel.

import { type Static, Type } from '@sinclair/typebox';
import type { Span } from './document.js';
import type { ErrorCode } from './errors.js';
import type { DocumentState } from './manifest.js';
import type { Metadata as MetadataType, MetadataValue as ValueType } from './metadata.js';

/** A JSON Schema `enum`. TypeBox's own union of literals is an `anyOf`, whose errors are harder to read. */
const stringEnum = <const Value extends string>(values: Value[]) => Type.Unsafe<Value>(Type.String({ enum: values }));
const OptionalString = Type.Optional(Type.String());
const Spans = Type.Array(Type.Unsafe<Span>(Type.Array(Type.Integer(), { minItems: 2, maxItems: 2 })));
const Corrected = Type.Optional(
  Type.String({ description: 'The query that was searched for, where it is not the one that was typed.' }),
);
const MetadataValue = Type.Unsafe<ValueType>({ type: ['string', 'number', 'boolean'] });
const Metadata = Type.Unsafe<MetadataType>({ type: 'object', additionalProperties: true });
const Failure = Type.Object({ code: Type.Unsafe<ErrorCode>(Type.String()), message: Type.String() });

export const Mode = stringEnum(['guided', 'instant']);
export type Mode = Static<typeof Mode>;

/** The document's text (DocC), its logged queries (DocQ), the collection's logged queries, the decoder, or a pin. */
export const Source = stringEnum(['document', 'document-log', 'global-log', 'model', 'pin']);
export type Source = Static<typeof Source>;

export interface Filtered {
  /** `FIELD:VALUE` or `FIELD:LOW..HIGH`. Values of one field are alternatives; different fields must all hold. */
  filter?: string | readonly string[];
}

export interface SuggestRequest extends Filtered {
  prefix: string;
  /** Without one, the whole collection answers. */
  document?: string;
  size?: number;
  mode?: Mode;
  /** False turns typo correction off. */
  typos?: boolean;
}

export const Suggestion = Type.Object({
  text: Type.String(),
  /** From 0 to 1, and never rising down a list. */
  score: Type.Number(),
  source: Source,
  count: Type.Integer({ description: 'How many times the text occurs in the document.' }),
  /** In a collection-wide answer, the document that gave most to this suggestion. */
  document: OptionalString,
});
export type Suggestion = Static<typeof Suggestion>;

/** `mode` is the mode that answered: `instant` where a guided request fell back. */
export const SuggestResponse = Type.Object({ suggestions: Type.Array(Suggestion), mode: Mode, tookMs: Type.Number() });
export type SuggestResponse = Static<typeof SuggestResponse>;

/** Why a query that called for the models was answered by its words alone. */
export const Fallback = stringEnum(['not_embedded', 'no_model', 'late']);
export type Fallback = Static<typeof Fallback>;

/** `mode` is `semantic` where the models ordered the answer. An exact term needs none: it is `lexical`, with no `fallback`. */
const Method = Type.Object({ mode: stringEnum(['semantic', 'lexical']), fallback: Type.Optional(Fallback) });
export type Method = Static<typeof Method>;

export interface PassagesRequest extends Filtered {
  query: string;
  document?: string;
  size?: number;
  /** False leaves the models out. */
  rerank?: boolean;
}

export const Passage = Type.Object({
  document: Type.String(),
  /** The document's text from `start` to `end`. */
  snippet: Type.String(),
  start: Type.Integer(),
  end: Type.Integer(),
  /** Where the query, or else its words, stand in this passage. Offsets are the document's. */
  matches: Spans,
  /** It has the query as typed; or its words, in any form and order; or the models found it with under half of them. */
  match: stringEnum(['exact', 'words', 'meaning']),
  missing: Type.Array(Type.String(), { description: "The query's topic words that the passage lacks in any form." }),
  /** The document's title. */
  title: OptionalString,
  page: Type.Optional(Type.Integer()),
  /** The number that is printed on that page, such as `iv`, where it is not the sheet's. */
  pageLabel: Type.Optional(Type.String()),
  heading: OptionalString,
  ocr: Type.Optional(Type.Boolean({ description: 'OCR read this passage, so it may hold misread words.' })),
  url: OptionalString,
});
export type Passage = Static<typeof Passage>;

export const PassagesResponse = Type.Object({
  passages: Type.Array(Passage),
  ...Method.properties,
  corrected: Corrected,
});
export type PassagesResponse = Static<typeof PassagesResponse>;

export interface SearchRequest extends Filtered {
  query: string;
  /** Metadata fields whose values are counted over all the hits. */
  facets?: readonly string[];
  from?: number;
  size?: number;
  /** False leaves the cross-encoder out. */
  rerank?: boolean;
}

export const SearchHit = Type.Object({
  document: Type.String(),
  title: Type.String(),
  url: OptionalString,
  metadata: Metadata,
  pinned: Type.Optional(Type.Boolean()),
  /** Best first. Empty where only the document's id matched, or a pin. */
  passages: Type.Array(Passage),
});
export type SearchHit = Static<typeof SearchHit>;

export const SearchResponse = Type.Object({
  total: Type.Integer(),
  /** A cluster chose the documents for a restricted reader, who may read more than it was asked for. */
  isTotalLowerBound: Type.Optional(Type.Boolean()),
  hits: Type.Array(SearchHit),
  ...Method.properties,
  facets: Type.Optional(
    Type.Record(Type.String(), Type.Array(Type.Object({ value: MetadataValue, count: Type.Integer() }))),
  ),
  corrected: Corrected,
});
export type SearchResponse = Static<typeof SearchResponse>;

/** Every place in the document that the query leads to, in reading order. */
export const MatchesResponse = Type.Object({ matches: Spans, corrected: Corrected });
export type MatchesResponse = Static<typeof MatchesResponse>;

export const DocumentSummary = Type.Object({
  id: Type.String(),
  state: stringEnum<DocumentState>(['queued', 'suggestible', 'ready', 'failed']),
  title: OptionalString,
  url: OptionalString,
  metadata: Type.Optional(Metadata),
  language: OptionalString,
  words: Type.Optional(Type.Integer()),
  ocr: Type.Optional(Type.Boolean({ description: 'OCR read some or all of the text.' })),
  leftOut: Type.Optional(Type.Array(Type.Object({ part: Type.String(), reason: Type.String() }))),
  error: Type.Optional(Failure),
  canRetry: Type.Optional(Type.Boolean({ description: 'For an admin: the failed stage can be run again.' })),
});
export type DocumentSummary = Static<typeof DocumentSummary>;

export interface ListRequest extends Filtered {
  /** Words that the id or the title must contain, whatever their case and accents. */
  name?: string;
  state?: DocumentState;
  /** Whether to count the documents of all pages. */
  total?: boolean;
  after?: string;
  size?: number;
}

/** Pass `next` as `after` for the next page. */
export const DocumentListResponse = Type.Object({
  documents: Type.Array(DocumentSummary),
  next: OptionalString,
  total: Type.Optional(Type.Integer()),
  isTotalLowerBound: Type.Optional(Type.Boolean()),
});
export type DocumentListResponse = Static<typeof DocumentListResponse>;

/** The text is absent until the document has been published. */
export const DocumentResponse = Type.Object({
  ...DocumentSummary.properties,
  text: OptionalString,
  summary: OptionalString,
  pages: Type.Optional(Type.Array(Type.Integer())),
  /** Present where the document's PDF is kept. It changes with the file's bytes. */
  fileVersion: OptionalString,
  /** The parts of the text that OCR read. */
  ocrSpans: Type.Optional(Spans),
  pageLabels: Type.Optional(Type.Array(Type.String())),
});
export type DocumentResponse = Static<typeof DocumentResponse>;

/** How a search went, as far as its client says. */
export interface Outcome {
  /** How many results it had. */
  results?: number;
  /** The row of the suggestion that was taken, from 1. */
  rank?: number;
  /** How many of the query's characters the reader typed. */
  typed?: number;
}

/** A search that was made. */
export interface Search extends Outcome {
  query: string;
  document?: string;
  user?: string;
}

/** One line of a query log. With a user it is a posted search; without, a count that an admin vouches for. */
export interface QueryRecord extends Omit<Search, keyof Outcome> {
  count?: number;
  /** An ISO date; the day of the import where absent. */
  day?: string;
  /** An export writes these two in place of `user`. */
  userHash?: string;
  userKey?: string;
  /** An export writes this for what an admin imported, as opposed to what was posted. For a count it names the import. */
  batch?: string;
  /** One for each time that the user made the search that day. */
  outcomes?: (Outcome & { id?: string })[];
  /** An export sets this on a search that is withheld, since an edit took its words from the document. */
  lost?: number[];
  /** An export sets this on the searches of a protected collection. Only a protected one takes them. */
  isProtected?: boolean;
}

export const ErrorResponse = Type.Object(
  { error: Failure },
  { description: 'The message names the cause and the remedy.' },
);
export type ErrorResponse = Static<typeof ErrorResponse>;
