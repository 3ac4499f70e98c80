import type { Acceptance } from '../core/document-store.js';
import { type Failure, failureOf, messageOf } from '../core/errors.js';
import type { DocumentState } from '../core/manifest.js';
import { BoundedTasks } from '../infra/bounded-tasks.js';
import { duplicateId } from '../store/replace-policy.js';
import type { IngestContext } from './context.js';
import { SubmissionReader } from './files/submission-reader.js';
import { IngestRun, isInputFault } from './ingest-run.js';
import { charsetOf } from './readers/charset.js';
import type { RecordFormat } from './readers/formats.js';
import { readRecords } from './readers/records.js';
import { type Submission, settled, sizeOf } from './submit.js';

/** The result for one line. With `result` the document was stored, and any `error` comes from indexing it. */
export interface BulkResult {
  line: number;
  id?: string;
  result?: Acceptance['outcome'];
  state?: DocumentState;
  error?: Failure;
  /** The line's fields that cannot be metadata. */
  leftOut?: string[];
}

export interface BulkOptions {
  /** Gives each result only once its document is indexed. */
  wait: boolean;
  lexicalOnly: boolean;
  /** JSON Lines by default. */
  format?: RecordFormat;
  /** False refuses a record whose id is stored with other content. */
  replace?: boolean;
  /** The request's media type, whose charset names the encoding. */
  mediaType?: string;
  signal: AbortSignal;
  /** Called in the order of the lines. Reading waits for it. */
  onResult(result: BulkResult): Promise<void>;
}

/** Stores each record of a stream like a PUT, in order. Throws if the store or the whole stream fails. */
export async function ingestBulk(
  context: IngestContext & { recent: { clear(): void } },
  name: string,
  body: AsyncIterable<Uint8Array>,
  options: BulkOptions,
): Promise<void> {
  const { format = 'jsonl', replace = true } = options;
  const run = new IngestRun(await context.writer(), name, options);
  const reader = new SubmissionReader(run.collection);
  const tasks = new BoundedTasks();
  const lastById = new Map<string, Promise<unknown>>();
  let reported = Promise.resolve();

  function storeInTurn(submission: Submission): Promise<Acceptance> {
    const stored = Promise.resolve(lastById.get(submission.id)).then(() =>
      run.withRetries(() => run.submit(submission, { replaces: replace ? 'any' : 'none' })),
    );
    const ended: Promise<unknown> = Promise.allSettled([stored]).then(
      () => lastById.get(submission.id) === ended && lastById.delete(submission.id),
    );
    lastById.set(submission.id, ended);
    return stored;
  }

  async function resultOf(submission: Submission): Promise<Omit<BulkResult, 'line'>> {
    const { id } = submission;
    try {
      const { outcome, entry } = await storeInTurn(submission);
      const last = options.wait ? await settled(run.collection, id, options) : entry;
      return { id, result: outcome, state: last?.state, error: last?.failure };
    } catch (error) {
      if (!isInputFault(error)) throw error;
      const isKept = !replace && messageOf(error) === duplicateId(id).message;
      const kept: Failure = { code: 'conflict', message: `"${id}" is stored with other content, which is kept.` };
      return { id, error: isKept ? kept : failureOf(error) };
    }
  }

  try {
    for await (const record of readRecords(`bulk.${format}`, body, {}, charsetOf(options.mediaType))) {
      const asked = await reader.submissionOf(record);
      const isDocument = asked !== undefined && 'id' in asked;
      await tasks.start(isDocument ? sizeOf(asked) : 0, () => {
        const result = isDocument ? resultOf(asked) : asked;
        const leftOut = 'leftOut' in record ? record.leftOut : undefined;
        reported = Promise.all([result, reported]).then(([ready]) =>
          options.onResult({ line: record.line, ...ready, leftOut }),
        );
        return reported;
      });
    }
  } finally {
    await tasks.drain().finally(() => context.recent.clear());
  }
}
