import { resolve } from 'node:path';
import { failureOf } from '../../core/errors.js';
import { walk } from '../../ingest/walk.js';
import { isInputFault, type RunReport } from '../../worker/ingest-run.js';
import { repairLosses } from '../../worker/losses.js';
import type { Engine } from '../engine.js';
import { type IngestOptions, Intake } from './intake.js';
import { prune, type Survey } from './prune.js';
import { keepRefusedInputs } from './refused-inputs.js';
import { takeFile } from './take-file.js';
import { takeRecordFile, takeStandardInput } from './take-records.js';

export type { IngestOptions };

export interface IngestReport extends RunReport {
  /** A folder's files that have no reader, counted by type. */
  skipped: Record<string, number>;
  pruned: number;
}

const STANDARD_INPUT = '-';

async function takePath(intake: Intake, root: string, dataFolder: string): Promise<Survey> {
  const { run, context, options } = intake;
  const survey: Survey = { root, hasWalkError: false, met: 0, wholeFiles: new Set(), stamps: [] };
  for await (const found of walk(root, { exclude: options.exclude, dataFolder })) {
    if (found.kind === 'skipped') {
      intake.skip(found.type);
    } else if (found.kind === 'error') {
      survey.hasWalkError = true;
      run.fail({ path: found.path, error: found.error });
    } else if (found.kind === 'records') {
      await takeRecordFile(intake, survey, found);
    } else {
      const { path, size, modifiedMs } = found;
      survey.met++;
      await takeFile(intake, found.id, { kind: 'file', root, path, size, modifiedMs });
      if (intake.met.size > 1) context.reporter.progress({ task: 'Reading', unit: 'documents', done: intake.met.size });
    }
  }
  return survey;
}

/** Prunes where that was asked for, stamps the files that need no second reading, and returns how many were pruned. */
async function conclude({ run, context, met, options }: Intake, surveys: Survey[]): Promise<number> {
  let pruned = 0;
  for (const survey of surveys) {
    try {
      if (options.prune) pruned += await prune(context.store, run.collection.name, survey, { ...options, met });
      for (const [stamp, documents] of survey.stamps) await run.start({}, 0, () => stamp.write(documents));
    } catch (error) {
      if (!isInputFault(error)) throw error;
      run.fail({ path: survey.root, error: failureOf(error) });
    }
  }
  return pruned;
}

/** Ingests files and folders; `-` is JSON Lines on standard input. A bad input is reported, and the others go on. */
export async function ingestPaths(
  engine: Engine,
  name: string,
  paths: readonly string[],
  options: IngestOptions = {},
): Promise<IngestReport> {
  if (options.encoding !== undefined) (await import('../../ingest/readers/decode.js')).checkEncoding(options.encoding);
  const { store, reporter, settings } = engine;
  const intake = new Intake({ ...(await engine.writer()), reporter }, name, options);
  await repairLosses(store, intake.run, options.verify);
  const { lexical, semantic } = await store.collection(name).documents.tally();
  intake.wasAtRest = lexical + semantic === 0;
  const surveys: Survey[] = [];
  for (const path of new Set(paths.map((given) => (given === STANDARD_INPUT ? given : resolve(given))))) {
    if (path === STANDARD_INPUT) await takeStandardInput(intake);
    else surveys.push(await takePath(intake, path, settings.data));
  }
  await intake.run.stored();
  const pruned = await conclude(intake, surveys);
  await keepRefusedInputs(
    intake.run.collection,
    surveys.map(({ root }) => root),
    intake.run.report.failures,
  );
  const report = await intake.run.finish({ wait: options.wait });
  return { ...report, skipped: Object.fromEntries(intake.skipped), pruned };
}
