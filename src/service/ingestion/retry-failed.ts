import { DocqacError } from '../../core/errors.js';
import { failedEntries } from '../../worker/failures.js';
import { IngestRun, type RunOptions, type RunReport } from '../../worker/ingest-run.js';
import { retry } from '../../worker/submit.js';
import type { Engine } from '../engine.js';

/** Runs the failed stage of the named documents again, or of all that have one. `updated` counts them. */
export async function retryFailed(engine: Engine, name: string, ids: readonly string[], options: RunOptions & { wait?: boolean }): Promise<RunReport> {
  const context = { store: engine.store, reporter: engine.reporter, queue: await engine.queue() };
  const run = new IngestRun(context, name, options);
  const retryOne = async (id: string): Promise<undefined> => {
    if (await retry(context, name, id)) run.report.updated++;
    else if (!(await run.collection.documents.entry(id))) throw noSuchDocument(id);
    run.follow(id);
  };
  for await (const { id } of ids.length > 0 ? ids.map((id) => ({ id })) : failedEntries(run.collection.documents)) {
    await run.start({ id }, 0, () => retryOne(id));
  }
  return run.finish(options);
}

export function noSuchDocument(id: string): DocqacError {
  return new DocqacError('not_found', `There is no document "${id}". Check the id and --collection.`);
}
