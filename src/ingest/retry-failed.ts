import { noSuchDocument } from '../core/document.js';
import type { DocumentEntry } from '../core/manifest.js';
import type { IngestContext, WriteContext } from './context.js';
import { failedEntries } from './failures.js';
import { reread } from './files/reread.js';
import { IngestRun, type RunOptions, type RunReport } from './ingest-run.js';
import { retry, submit } from './submit.js';

export type RetryReport = Pick<RunReport, 'failed' | 'failures' | 'notEmbedded'> & { retried: number };

/** A failed file's bytes are not stored, so it is read from disk again. It may have been fixed since. */
async function resubmit(
  context: WriteContext,
  name: string,
  { id, origin, lexicalOnly }: DocumentEntry,
): Promise<boolean> {
  const submission = origin?.kind === 'file' && (await reread(id, origin));
  if (submission) await submit(context, name, submission, { lexicalOnly });
  return Boolean(submission);
}

/** Runs the failed stage of the named documents again, or of all that have one. */
export async function retryFailed(
  context: IngestContext,
  name: string,
  ids: readonly string[],
  options: RunOptions & { wait?: boolean },
): Promise<RetryReport> {
  const writer = await context.writer();
  const run = new IngestRun(writer, name, options);
  const { documents } = run.collection;
  let retried = 0;
  for await (const { id } of ids.length > 0 ? ids.map((id) => ({ id })) : failedEntries(documents)) {
    const entry = await documents.entry(id);
    await run.start({ id }, entry?.origin?.kind === 'file' ? entry.origin.size : 0, async () => {
      if (!entry) throw noSuchDocument(run.collection, id);
      const isReadAgain =
        entry.state === 'failed' && entry.inputBytes === undefined && entry.failure?.code !== 'damaged_data';
      if (await (isReadAgain ? resubmit(writer, name, entry) : retry(writer, name, id))) retried++;
      return void run.follow(id);
    });
  }
  const { failed, failures, notEmbedded } = await run.finish(options);
  return { retried, failed, failures, notEmbedded };
}
