import { failedEntries } from '../../worker/failures.js';
import { IngestRun, type RunOptions, type RunReport } from '../../worker/ingest-run.js';
import { retry } from '../../worker/submit.js';
import type { Engine } from '../engine.js';
import { noSuchDocument } from '../shelf.js';

export type RetryReport = Pick<RunReport, 'failed' | 'failures' | 'notEmbedded'> & { retried: number };

/** Runs the failed stage of the named documents again, or of all that have one. */
export async function retryFailed(
  engine: Engine,
  name: string,
  ids: readonly string[],
  options: RunOptions & { wait?: boolean },
): Promise<RetryReport> {
  const context = { ...(await engine.writer()), reporter: engine.reporter };
  const run = new IngestRun(context, name, options);
  let retried = 0;
  const retryOne = async (id: string): Promise<undefined> => {
    if (await retry(context, name, id)) retried++;
    else if (!(await run.collection.documents.entry(id))) throw noSuchDocument(run.collection, id);
    run.follow(id);
  };
  for await (const { id } of ids.length > 0 ? ids.map((id) => ({ id })) : failedEntries(run.collection.documents)) {
    await run.start({ id }, 0, () => retryOne(id));
  }
  const { failed, failures, notEmbedded } = await run.finish(options);
  return { retried, failed, failures, notEmbedded };
}
