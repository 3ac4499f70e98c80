import { join } from 'node:path';
import { Engine } from '../../api/engine.js';
import { DocqacError } from '../../core/errors.js';
import { type Reporter, SILENT } from '../../core/progress.js';
import type { Settings } from '../../infra/settings/settings.js';
import { type SharedQuery, sharedQueries } from '../../query-log/shared-queries.js';
import type { CollectionReader } from '../../search/collection-reader.js';
import { MODEL_LANGUAGE } from '../../search/suggest.js';
import { isProtected } from '../../store/sync-source.js';
import { Bench } from '../bench.js';
import { readDocuments, readLog } from '../dataset.js';
import { readerOf } from '../local-decoder.js';

/** The fewest logged queries with a document that training needs. With fewer, the evaluation would be noise. */
const FEWEST_QUERIES = 100;

/** A collection, and those of its logged queries that may be learned from. */
export interface TrainingLog {
  engine: Engine;
  reader: CollectionReader;
  /** Those for English documents or for none. Empty if they are too few. */
  log: SharedQuery[];
  /** Those for documents in each other language that has enough. */
  otherLanguages: Map<string, SharedQuery[]>;
}

const describeCounts = (counts: Record<string, number>): string =>
  Object.entries(counts)
    .flatMap(([what, count]) => (count > 0 ? `${count} ${what}` : []))
    .join(', ');

function checkSize(usable: number, leftOut: Record<string, number>): void {
  if (usable >= FEWEST_QUERIES) return;
  const detail = describeCounts(leftOut) && ` Not counted: ${describeCounts(leftOut)}.`;
  throw new DocqacError(
    'invalid_input',
    `The log is too small to learn from: it has ${usable} queries that name a document, and training needs ${FEWEST_QUERIES}.${detail} ` +
      'Import more, or wait: a search that names its user counts once three users have made it.',
  );
}

/** The queries by their document's language. Those for documents that the collection lacks come under undefined. */
async function byLanguage(reader: CollectionReader): Promise<Map<string | undefined, SharedQuery[]>> {
  const languages = new Map<string, string | undefined>();
  const logs = new Map<string | undefined, SharedQuery[]>();
  for await (const each of sharedQueries(reader.collection)) {
    const { document: id } = each;
    if (id !== undefined && !languages.has(id)) languages.set(id, (await reader.openAll([id]))[0]?.manifest.language);
    const language = id === undefined ? MODEL_LANGUAGE : languages.get(id);
    if (!logs.has(language)) logs.set(language, []);
    logs.get(language)?.push(each);
  }
  return logs;
}

async function usableLog(
  reader: CollectionReader,
  reporter: Reporter,
  inAnyLanguage: boolean,
): Promise<Pick<TrainingLog, 'log' | 'otherLanguages'>> {
  const logs = await byLanguage(reader);
  const otherLanguages = new Map<string, SharedQuery[]>();
  let foreign = 0;
  for (const [language, queries] of logs) {
    if (language === undefined || language === MODEL_LANGUAGE) continue;
    if (inAnyLanguage && queries.length >= FEWEST_QUERIES) otherLanguages.set(language, queries);
    else foreign += queries.length;
  }
  const whyForeign = inAnyLanguage
    ? `each of which needs ${FEWEST_QUERIES} of its own`
    : "which are learned only from a collection's own log, without --out";
  const leftOut = {
    'for documents that the collection lacks': logs.get(undefined)?.length ?? 0,
    [`for documents in other languages than English, ${whyForeign}`]: foreign,
  };
  const log = logs.get(MODEL_LANGUAGE) ?? [];
  const named = log.filter(({ document }) => document !== undefined).length;
  const unnamed = { 'that name no document': log.length - named };
  if (otherLanguages.size === 0) checkSize(named, { ...leftOut, ...unnamed });
  const hasEnglish = named >= FEWEST_QUERIES;
  const tooFew = { ...unnamed, [`for English documents, which need ${FEWEST_QUERIES}`]: named };
  const notice = describeCounts(hasEnglish ? leftOut : { ...leftOut, ...tooFew });
  if (notice) reporter.notice(`Queries left out: ${notice}.`);
  return { log: hasEnglish ? log : [], otherLanguages };
}

async function readFrom(engine: Engine, name: string, inAnyLanguage: boolean): Promise<TrainingLog> {
  try {
    const reader = await readerOf(engine, name);
    await reader.checkExists();
    if (await isProtected(reader.collection)) {
      throw new DocqacError(
        'forbidden',
        `The collection "${name}" is protected: its readers may see different documents. A model can memorise what it is ` +
          'trained on, and would answer them all. Train on a collection that every reader may see.',
      );
    }
    return { engine, reader, ...(await usableLog(reader, engine.reporter, inAnyLanguage)) };
  } catch (error) {
    await engine.close();
    throw error;
  }
}

/** A log that has passed the quick checks. */
interface CheckedLog {
  /** The caller closes its engine. */
  openLog(): Promise<TrainingLog>;
  /** Whether an adapter will be trained. */
  hasEnglish: boolean;
}

export async function collectionLog(
  name: string,
  settings: Settings,
  reporter: Reporter,
  inAnyLanguage: boolean,
): Promise<CheckedLog> {
  const { engine, log } = await readFrom(await Engine.open(settings, SILENT), name, inAnyLanguage);
  await engine.close();
  const openLog = async (): Promise<TrainingLog> =>
    readFrom(await Engine.open(settings, reporter), name, inAnyLanguage);
  return { openLog, hasEnglish: log.length > 0 };
}

/** Opening it ingests the folder, so that its queries pass the same privacy threshold as any. */
export async function folderLog(folder: string, settings: Settings, reporter: Reporter): Promise<CheckedLog> {
  const documents = await readDocuments(folder);
  const log = await readLog(join(folder, 'queries.jsonl'));
  const ids = new Set(documents.map(({ id }) => id));
  const named = log.flatMap(({ document }) => document ?? []);
  const unknown = named.filter((id) => !ids.has(id));
  if (unknown.length > 0) {
    throw new DocqacError(
      'invalid_input',
      `${unknown.length} of the ${log.length} queries in queries.jsonl name unknown documents (${new Set(unknown).size} ids, ` +
        `such as "${unknown[0]}"). Add them to documents.jsonl, or remove those queries.`,
    );
  }
  checkSize(named.length, { 'that name no document': log.length - named.length });
  if (log.some((record) => record.isProtected)) {
    const problem =
      'queries.jsonl holds searches from a protected collection, and a model can memorise what it is trained on.';
    throw new DocqacError('forbidden', `${problem} Train on a log that every reader may see.`);
  }
  const openLog = async (): Promise<TrainingLog> => {
    const { engine, collectionName } = await new Bench({ documents, log, settings, keep: true, reporter }).serve(
      'semantic',
      true,
    );
    return readFrom(engine, collectionName, false);
  };
  return { openLog, hasEnglish: true };
}
