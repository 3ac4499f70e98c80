import type { IngestContext } from './context.js';
import { IngestRun, type RunOptions, type RunReport, type Wait } from './ingest-run.js';
import { isOutdated, modelsWith } from './outdated.js';
import { isSettled } from './submit.js';

export interface ReindexOptions extends Omit<RunOptions, 'lexicalOnly'> {
  wait?: Wait;
}

export type ReindexReport = Pick<RunReport, 'failed' | 'failures' | 'notEmbedded'> & { reindexed: number };

/** Reindexes, from the stored text, every document that was indexed with another ranker or embedder. */
export async function reindex(context: IngestContext, name: string, options: ReindexOptions): Promise<ReindexReport> {
  const { reporter, settings } = context;
  const run = new IngestRun(await context.writer(), name, options);
  const models = modelsWith(settings.embedder);
  const { stored } = await run.collection.documents.tally();
  let done = 0;
  for await (const entries of run.collection.documents.entries()) {
    for (const entry of entries) {
      if (isOutdated(entry, models)) await run.reindex(entry.id);
      // An interrupted run may have left it between its stages.
      else if (!isSettled(entry)) run.follow(entry.id);
    }
    done += entries.length;
    reporter.progress({ task: 'Checking', unit: 'documents', done, total: Math.max(done, stored) });
  }
  const { reindexed = 0, failed, failures, notEmbedded } = await run.finish(options);
  return { reindexed, failed, failures, notEmbedded };
}
