import type { ReplacePolicy } from '../../core/document-store.js';
import type { WriteContext } from '../context.js';
import { IdSet } from '../id-set.js';
import { IngestRun, type RunOptions, type Wait } from '../ingest-run.js';
import type { FieldNames } from '../readers/records.js';

export interface IngestOptions extends RunOptions {
  wait?: Wait;
  /** Globs of files to leave out. */
  exclude?: string[];
  /** Put before every id. */
  idPrefix?: string;
  /** The records' own names for id, text, title and url, and which fields are metadata. */
  fields?: FieldNames;
  /** The encoding of text and record files that are not valid Unicode. By default it is detected. */
  encoding?: string;
  /** Deletes the documents that came from a named path and are no longer there. */
  prune?: boolean;
  /** Lets `prune` delete more than a fifth, and lets input replace a document that has another source. */
  force?: boolean;
  /** Looks for keys that Redis has lost even in a collection of more than 10,000 documents. */
  verify?: boolean;
  /** The caller goes on to import an export's searches, so there is no notice about them. */
  isRestore?: boolean;
}

/** What the parts of one `ingestPaths` call share. */
export class IngestSession {
  readonly run: IngestRun;
  readonly policy: ReplacePolicy;
  readonly seen = new IdSet();
  /** Files of records that were skipped as unchanged. Their ids are not in `seen`. */
  readonly unchangedFiles = new Set<string>();
  /** Files that have no reader, by type. */
  readonly skipped = new Map<string, number>();
  /** Whether no work was pending at the start. Otherwise no file of records is skipped, so that its ids are awaited. */
  wasIdle = false;

  constructor(
    readonly context: WriteContext,
    name: string,
    readonly options: IngestOptions,
  ) {
    this.run = new IngestRun(context, name, options);
    this.policy = { replaces: options.force ? 'any' : 'same-source', keptFiles: this.unchangedFiles };
  }

  idOf(ownId: string): string {
    return (this.options.idPrefix ?? '') + ownId;
  }

  skip(type: string): void {
    this.skipped.set(type, (this.skipped.get(type) ?? 0) + 1);
  }
}
