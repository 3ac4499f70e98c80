/** A row of a search index, as a search hit names it. */
export interface RowName {
  index: string;
  id: string;
  routing?: string;
}

/** What a reader's signed token says. Each of `documents`, `filter` and `row` narrows the collection further. */
export interface TokenClaims {
  /** The user. */
  sub: string;
  /** Absent only in a token that asks which document mirrors its `row`. */
  collection?: string;
  documents?: string[];
  /** A query clause that the document's row must match in the synced index. */
  filter?: Record<string, unknown>;
  row?: RowName;
  /** From `POST /v1/_row`. It limits `documents` to the text that the host checked, so a row added since stays closed. */
  digest?: string;
}

/** The body of `POST /v1/_row`: the `_source` of the token's row, as the token's user may read it. */
export interface RowRequest {
  source: Record<string, unknown>;
  /** Those of the rows that an earlier reply's `check` named which the user found, as they may read them. */
  rows?: (RowName & { source: Record<string, unknown> })[];
}

/** Rows of one index, and the fields of each, that a user must read to have the document that joins them. */
export interface RowsToCheck {
  ids: string[];
  fields: string[];
}

/**
 * Not synced: no collection holds this row with the very text that the user can read in it. A joined document does not
 * open with a `row` claim: the host reads the rows in `check` as the user, asks again, and signs the reply's `document` and `digest`.
 */
export type RowResponse = { check?: RowsToCheck } & (
  | { synced: true; collection: string; document: string; digest?: string }
  | { synced: false }
);
