import type { DocumentEntry, Origin } from '../../core/manifest.js';
import type { WriteContext } from '../context.js';
import { IdSet } from '../id-set.js';
import { IngestRun, type RunOptions, type Wait } from '../ingest-run.js';
import type { FieldNames } from '../readers/records.js';
import { isOnDisk, originOfRepeat, originOver } from './ownership.js';

export interface IngestOptions extends RunOptions {
  wait?: Wait;
  /** Globs of files to leave out. */
  exclude?: string[];
  /** Put before every id. */
  idPrefix?: string;
  /** The records' own names for id, text, title and url. */
  fields?: FieldNames;
  /** The encoding of text and record files that are not valid Unicode. By default it is detected. */
  encoding?: string;
  /** Deletes the documents that came from a named path and are no longer there. */
  prune?: boolean;
  /** Lets `prune` delete more than a fifth, and lets input replace a document that has another source. */
  force?: boolean;
  /** Looks for keys that Redis has lost even in a collection of more than 10,000 documents. */
  verify?: boolean;
}

/** What the parts of one `ingestPaths` call share. */
export class IngestSession {
  readonly run: IngestRun;
  readonly met = new IdSet();
  /** Files of records that were passed over as unchanged, so that their ids are not in `met`. */
  readonly unopened = new Set<string>();
  /** Files that have no reader, by type. */
  readonly skipped = new Map<string, number>();
  /** Whether the collection had no pending work at the start. If it had, every file of records is read, to follow it. */
  wasAtRest = false;

  constructor(
    readonly context: WriteContext,
    name: string,
    readonly options: IngestOptions,
  ) {
    this.run = new IngestRun(context, name, options);
  }

  idOf(ownId: string): string {
    return (this.options.idPrefix ?? '') + ownId;
  }

  /** The origin that a document gets when this run's input meets its id. Throws where the input may not replace it. */
  originOver(current: DocumentEntry, mine: Origin | undefined, isSameInput: boolean): Origin | undefined {
    const theirs = isOnDisk(current.origin) ? current.origin : undefined;
    if (theirs && this.unopened.has(theirs.path)) return originOfRepeat(current, isSameInput);
    if (this.options.force || mine?.kind === 'index') return mine;
    const origin = originOver(current, mine, isSameInput);
    if (!isSameInput && mine?.kind === 'record' && theirs && theirs.path !== mine.path) {
      this.run.notice(`${mine.path} replaces documents that came from ${theirs.path}. To keep both, use --id-prefix.`);
    }
    return origin;
  }

  skip(type: string): void {
    this.skipped.set(type, (this.skipped.get(type) ?? 0) + 1);
  }
}
