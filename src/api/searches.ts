import { createReadStream } from 'node:fs';
import type { Caller } from '../core/caller.js';
import { DocqacError, type Failure, failureOf, hasCode, messageOf } from '../core/errors.js';
import { LIMITS } from '../core/limits.js';
import type { Reporter } from '../core/progress.js';
import { checkText } from '../core/request-checks.js';
import type { CollectionStore } from '../core/store.js';
import type { QueryRecord, Search } from '../core/wire.js';
import { compileQueryLog } from '../query-log/compile.js';
import { recordSearch, removeUserSearches } from '../query-log/log.js';
import { SearchImport } from '../query-log/transfer.js';
import type { CollectionReader } from '../search/collection-reader.js';
import { replaceQueryModels } from '../store/query-models.js';

/** Returns whether the search was stored, so that the log needs compiling. */
export async function logSearch(
  reader: CollectionReader,
  { query, document, user: claimed, ...outcome }: Search,
  caller: Caller,
): Promise<boolean> {
  const user = checkText('user', caller.user ?? claimed ?? '', LIMITS.userLength);
  if (user.trim() === '') {
    throw new DocqacError(
      'invalid_input',
      'The search names no user. Give "user" a stable id for the person who made it.',
    );
  }
  checkText('query', query, LIMITS.queryLength);
  // Readers may add to a collection's log, but only an admin's write makes a collection.
  if (document !== undefined) await reader.entry(document);
  else if (!caller.isAdmin) await reader.checkExists();
  return recordSearch(reader.collection, { ...outcome, query, document, user });
}

export async function eraseUser(collection: CollectionStore, user: string): Promise<number> {
  const erased = await removeUserSearches(collection, checkText('user', user, LIMITS.userLength));
  await compileQueryLog(collection);
  // A model's vocabulary and weights can hold what it learned, and nothing tells whose that was.
  await replaceQueryModels(collection, new Map());
  // Even if none was left, since an earlier erasure may have ended before this step.
  await collection.purge();
  return erased;
}

type QueryLine = { line: number; record: QueryRecord } | { line: number; error: Failure };

export interface ImportReport {
  imported: number;
  /** Queries that look like e-mail addresses, card numbers or secrets. They are not stored. */
  withheld: number;
  failures: { line: number; error: Failure }[];
}

/** The path of a file, or records, which are then numbered from 1. */
export type QueryLog = string | Iterable<QueryRecord> | AsyncIterable<QueryRecord>;

async function* linesOf(log: QueryLog, encoding?: string): AsyncGenerator<QueryLine> {
  if (typeof log !== 'string') {
    let line = 0;
    for await (const record of log) yield { line: ++line, record };
    return;
  }
  const { readQueryRecords } = await import('../ingest/readers/records.js');
  try {
    yield* readQueryRecords(log, createReadStream(log), encoding);
  } catch (error) {
    throw new DocqacError('unreadable_file', `Cannot import ${log}: ${messageOf(error)}`, { cause: error });
  }
}

export async function importQueries(
  collection: CollectionStore,
  log: QueryLog,
  reporter: Reporter,
  encoding?: string,
): Promise<ImportReport> {
  if (encoding !== undefined) (await import('../ingest/readers/charset.js')).checkEncoding(encoding);
  const report: ImportReport = { imported: 0, withheld: 0, failures: [] };
  const searches = new SearchImport(collection);
  for await (const each of linesOf(log, encoding)) {
    try {
      if ('error' in each) report.failures.push(each);
      else report[(await searches.add(each.record)) ? 'imported' : 'withheld']++;
    } catch (error) {
      if (!hasCode(error, 'invalid_input')) throw error;
      report.failures.push({ line: each.line, error: failureOf(error) });
    }
    reporter.progress({ task: 'Importing', unit: 'queries', done: report.imported });
  }
  await searches.finish();
  await compileQueryLog(collection);
  return report;
}
