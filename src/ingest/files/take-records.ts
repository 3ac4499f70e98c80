import { createReadStream } from 'node:fs';
import { failureOf, hasCode } from '../../core/errors.js';
import type { RecordOrigin } from '../../core/manifest.js';
import { isOnDisk } from '../../store/replace-policy.js';
import { isInputFault, type Place } from '../ingest-run.js';
import { expectedEmbedder, modelsWith } from '../outdated.js';
import { extensionOf } from '../readers/formats.js';
import { type Submission, sizeOf } from '../submit.js';
import type { IngestSession } from './ingest-session.js';
import type { PathScan } from './prune.js';
import { FileStamp } from './stamps.js';
import { SubmissionReader } from './submission-reader.js';
import { cannotRead } from './take-file.js';

/** Change it whenever the same record would give another document, so that unchanged files are read again. */
const RECORD_READER = 2;
const MOST_NAMED_FIELDS = 10;

/** Submits one stream of records to a run. Standard input has no origin. */
class RecordStream {
  documents = 0;
  /** Whether every record was valid. Only then is an id that was not seen known to be absent. */
  isWhole = true;
  /** An export's documents keep their own origins, so a stamp could not tell when they change. */
  isExport = false;
  readonly #session: IngestSession;
  readonly #path: string;
  readonly #origin: RecordOrigin | undefined;

  constructor(session: IngestSession, path: string, origin?: RecordOrigin) {
    this.#session = session;
    this.#path = path;
    this.#origin = origin;
  }

  async read(stream: AsyncIterable<Uint8Array>): Promise<void> {
    const { run, options } = this.#session;
    const { readRecords } = await import('../readers/records.js');
    const reader = new SubmissionReader(run.collection, this.#origin);
    const leftOut = new Set<string>();
    for await (const record of readRecords(this.#path, stream, options.fields, options.encoding)) {
      const place = { path: this.#path, line: record.line };
      const submission = await reader.submissionOf(record);
      if (submission && 'error' in submission) {
        this.isWhole = false;
        run.fail({ ...place, error: submission.error });
      } else if (submission) {
        await this.#take(place, submission);
      }
      this.isExport ||= 'exported' in record;
      for (const name of ('leftOut' in record && record.leftOut) || []) {
        if (leftOut.size < MOST_NAMED_FIELDS) leftOut.add(JSON.stringify(name.slice(0, 40)));
      }
    }
    if (leftOut.size > 0) {
      const names = [...leftOut].join(', ');
      run.notice(`${this.#path} has values that cannot be metadata, which were left out, in ${names}.`);
    }
    if (reader.searches > 0 && !options.isRestore) {
      run.notice(`The export also holds ${reader.searches} searches. Read them with docqac queries import.`);
    }
  }

  async #take(place: Place, own: Submission): Promise<void> {
    const { run, seen, policy, options } = this.#session;
    const submission = { ...own, id: this.#session.idOf(own.id) };
    const isRepeat = !seen.add(submission.id);
    // The first record with an id wins, so it must be stored before a repeat is compared with it.
    if (isRepeat) await run.stored();
    else this.documents++;
    await run.start({ ...place, id: submission.id }, sizeOf(submission), async () => {
      const acceptance = await run.submit(submission, isRepeat ? { replaces: 'none' } : policy);
      const { previous, entry } = acceptance;
      const [was, now] = [previous?.origin, entry.origin];
      const isTakenOver =
        previous?.digest !== entry.digest && isOnDisk(was) && now?.kind === 'record' && was.path !== now.path;
      if (isTakenOver && !options.force) {
        run.notice(`${now.path} replaces documents that came from ${was.path}. To keep both, use --id-prefix.`);
      }
      return acceptance;
    });
  }
}

async function* bytesOf(path: string, onRead: (bytes: number) => void): AsyncGenerator<Uint8Array> {
  const stream = createReadStream(path, { highWaterMark: 2 ** 18 });
  try {
    for await (const piece of stream) {
      yield piece;
      onRead(stream.bytesRead);
    }
  } catch (cause) {
    throw cannotRead(cause);
  }
}

/** Ingests a JSONL, JSON or CSV file. Skips it if an earlier run ingested all of it and nothing has changed since. */
export async function takeRecordFile(
  session: IngestSession,
  scan: PathScan,
  file: { path: string; size: number; modifiedMs: number },
): Promise<void> {
  const { run, context, options } = session;
  const { path, size, modifiedMs } = file;
  const { fields, idPrefix, lexicalOnly, prune } = options;
  if (session.unchangedFiles.has(path) || scan.wholeFiles.has(path)) return;
  await run.stored();
  const models = modelsWith(expectedEmbedder(context.settings, lexicalOnly));
  const reading = [scan.root, size, modifiedMs, fields, idPrefix, lexicalOnly, prune, models, RECORD_READER];
  if (options.encoding) reading.push(options.encoding);
  const stamp = new FileStamp(run.collection, path, reading);
  const known = await run.withRetries(() => stamp.check(session.wasIdle && size > 0));
  if (known !== undefined) {
    run.report.unchanged += known;
    session.unchangedFiles.add(path);
    return;
  }
  const failedBefore = run.report.failed;
  const records = new RecordStream(session, path, { kind: 'record', root: scan.root, path });
  try {
    await records.read(
      bytesOf(path, (done) => context.reporter.progress({ task: `Reading ${path}`, unit: 'bytes', done, total: size })),
    );
    if (records.isWhole) scan.wholeFiles.add(path);
  } catch (error) {
    if (!isInputFault(error)) throw error;
    // A folder's package.json or table of figures holds no documents, and was not asked for by name.
    if (hasCode(error, 'unsupported_format') && path !== scan.root) return session.skip(extensionOf(path));
    run.fail({ path, error: failureOf(error) });
  } finally {
    scan.seen += records.documents;
  }
  await run.stored();
  if (run.report.failed === failedBefore && !records.isExport) scan.stamps.push([stamp, records.documents]);
}

export async function takeStandardInput(session: IngestSession): Promise<void> {
  const path = 'standard input';
  await new RecordStream(session, path).read(process.stdin).catch((error) => {
    if (!isInputFault(error)) throw error;
    session.run.fail({ path, error: failureOf(error) });
  });
}
