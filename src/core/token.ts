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
}

/** The body of `POST /v1/_row`: the `_source` of the token's row, as the token's user may read it. */
export interface RowRequest {
  source: Record<string, unknown>;
}

/** Not synced: no collection holds this row with the very text that the user can read in it. */
export type RowResponse = { synced: true; collection: string; document: string } | { synced: false };
