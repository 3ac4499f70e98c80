import { resolve } from 'node:path';
import { failureOf } from '../../core/errors.js';
import type { FileOrigin } from '../../core/manifest.js';
import type { IngestContext } from '../context.js';
import { isInputFault, type RunReport } from '../ingest-run.js';
import { repairLosses } from '../losses.js';
import { FolderPictures } from './folder-pictures.js';
import { type IngestOptions, IngestSession } from './ingest-session.js';
import { isFolderPicture } from './pictures.js';
import { type PathScan, prune } from './prune.js';
import { keepRefusedInputs } from './refused-inputs.js';
import { takeFile } from './take-file.js';
import { takeRecordFile, takeStandardInput } from './take-records.js';
import { walk } from './walk.js';

export type { IngestOptions };

export interface IngestReport extends RunReport {
  /** A folder's files that have no reader, and its pictures that have no text, counted by type. */
  skipped: Record<string, number>;
  pruned: number;
}

const STANDARD_INPUT = '-';

async function takePath(session: IngestSession, pictures: FolderPictures, root: string): Promise<PathScan> {
  const { run, context, options } = session;
  const scan: PathScan = { root, hasWalkError: false, seen: 0, wholeFiles: new Set(), stamps: [] };
  for await (const found of walk(root, { exclude: options.exclude, dataFolder: context.settings.data })) {
    if (found.kind === 'skipped') {
      session.skip(found.type);
    } else if (found.kind === 'error') {
      scan.hasWalkError = true;
      run.fail({ path: found.path, error: found.error });
    } else if (found.kind === 'records') {
      await takeRecordFile(session, scan, found);
    } else {
      const { path, size, modifiedMs } = found;
      const origin: FileOrigin = { kind: 'file', root, path, size, modifiedMs };
      if (isFolderPicture(origin) && !(await pictures.admit(found.id, origin))) continue;
      scan.seen++;
      await takeFile(session, found.id, origin);
      if (session.seen.size > 1)
        context.reporter.progress({ task: 'Reading', unit: 'documents', done: session.seen.size });
    }
  }
  return scan;
}

/** Prunes if asked to, writes the file stamps, and returns how many documents were pruned. */
async function pruneAndStamp({ run, context, seen, options }: IngestSession, scans: PathScan[]): Promise<number> {
  let pruned = 0;
  for (const scan of scans) {
    try {
      if (options.prune) pruned += await prune(context.store, run.collection.name, scan, { ...options, seen });
      for (const [stamp, documents] of scan.stamps) await run.start({}, 0, () => stamp.write(documents));
    } catch (error) {
      if (!isInputFault(error)) throw error;
      run.fail({ path: scan.root, error: failureOf(error) });
    }
  }
  return pruned;
}

/** Ingests files and folders; `-` is JSON Lines on standard input. A bad input is reported, and the others go on. */
export async function ingestPaths(
  context: IngestContext,
  name: string,
  paths: readonly string[],
  options: IngestOptions = {},
): Promise<IngestReport> {
  if (options.encoding !== undefined) (await import('../readers/charset.js')).checkEncoding(options.encoding);
  const { store } = context;
  const session = new IngestSession(await context.writer(), name, options);
  await repairLosses(store, session.run, options.verify);
  const { lexical, read, semantic } = await store.collection(name).documents.tally();
  session.wasIdle = lexical + read + semantic === 0;
  const pictures = new FolderPictures(session);
  const scans: PathScan[] = [];
  for (const path of new Set(paths.map((given) => (given === STANDARD_INPUT ? given : resolve(given))))) {
    if (path === STANDARD_INPUT) await takeStandardInput(session);
    else scans.push(await takePath(session, pictures, path));
  }
  await session.run.stored();
  const pruned = await pruneAndStamp(session, scans);
  await keepRefusedInputs(
    session.run.collection,
    scans.map(({ root }) => root),
    session.run.report.failures,
  );
  const report = await session.run.finish({ wait: options.wait });
  await pictures.settle();
  return { ...report, skipped: Object.fromEntries(session.skipped), pruned };
}
