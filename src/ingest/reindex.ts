import type { DocumentEntry } from '../core/manifest.js';
import { readSiteRanker } from '../store/site-ranker.js';
import type { IngestContext } from './context.js';
import { hasOutdatedReader, rereadUnchanged } from './files/reread.js';
import { IngestRun, type RunOptions, type RunReport, type Wait } from './ingest-run.js';
import { hasOtherSiteRanker, isOutdated, modelsWith } from './outdated.js';
import { isSettled, submit } from './submit.js';

export interface ReindexOptions extends Omit<RunOptions, 'lexicalOnly'> {
  wait?: Wait;
}

export type ReindexReport = Pick<RunReport, 'failed' | 'failures' | 'notEmbedded'> & { reindexed: number };

/**
 * Reads again each file that an older reader read, if it is still at its path. Reindexes, from the stored text, every
 * other document that was indexed with another ranker or embedder.
 */
export async function reindex(context: IngestContext, name: string, options: ReindexOptions): Promise<ReindexReport> {
  const { reporter, settings } = context;
  const writer = await context.writer();
  const run = new IngestRun(writer, name, options);
  const models = modelsWith(settings.embedder);
  const site = await readSiteRanker(run.collection);
  const { stored } = await run.collection.documents.tally();
  let done = 0;
  let reread = 0;
  const readAgain = async (entry: DocumentEntry): Promise<boolean> => {
    const { id, origin, state, lexicalOnly } = entry;
    const isDue = origin?.kind === 'file' && state !== 'queued' && hasOutdatedReader(origin);
    const submission = isDue && (await rereadUnchanged(entry, origin));
    if (!submission) return false;
    await run.start({ id }, submission.file.bytes.length, async () => {
      // An edit or a delete may have come since the page of entries was read.
      if ((await run.collection.documents.entry(id))?.generation !== entry.generation) return undefined;
      const acceptance = await submit(writer, name, submission, { lexicalOnly, signal: options.signal });
      reread++;
      return acceptance;
    });
    return true;
  };
  for await (const entries of run.collection.documents.entries()) {
    for (const entry of entries) {
      if (await readAgain(entry)) continue;
      if (isOutdated(entry, models) || hasOtherSiteRanker(entry, site)) await run.reindex(entry.id);
      // An interrupted run may have left it between its stages.
      else if (!isSettled(entry)) run.follow(entry.id);
    }
    done += entries.length;
    reporter.progress({ task: 'Checking', unit: 'documents', done, total: Math.max(done, stored) });
  }
  const { reindexed = 0, failed, failures, notEmbedded } = await run.finish(options);
  return { reindexed: reindexed + reread, failed, failures, notEmbedded };
}
