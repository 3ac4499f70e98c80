import { join } from 'node:path';
import { Engine } from '../../api/engine.js';
import { DocqacError } from '../../core/errors.js';
import { type Reporter, SILENT } from '../../core/progress.js';
import type { Settings } from '../../infra/settings/settings.js';
import { type SharedQuery, sharedQueries } from '../../query-log/shared-queries.js';
import type { CollectionReader } from '../../search/collection-reader.js';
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
  log: SharedQuery[];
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

async function usableLog(reader: CollectionReader, reporter: Reporter): Promise<SharedQuery[]> {
  const log: SharedQuery[] = [];
  const languages = new Map<string, string | undefined>();
  const [unknown, foreign] = [new Set<SharedQuery>(), new Set<SharedQuery>()];
  for await (const each of sharedQueries(reader.collection)) {
    const { document: id } = each;
    if (id !== undefined && !languages.has(id)) languages.set(id, (await reader.openAll([id]))[0]?.manifest.language);
    const language = id === undefined ? 'en' : languages.get(id);
    if (language === 'en') log.push(each);
    else (language ? foreign : unknown).add(each);
  }
  const leftOut = {
    'for documents that the collection lacks': unknown.size,
    'for documents in other languages than English, which the model does not serve': foreign.size,
  };
  const named = log.filter(({ document }) => document !== undefined).length;
  checkSize(named, { ...leftOut, 'that name no document': log.length - named });
  if (describeCounts(leftOut)) reporter.notice(`Queries left out: ${describeCounts(leftOut)}.`);
  return log;
}

async function readFrom(engine: Engine, name: string): Promise<TrainingLog> {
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
    return { engine, reader, log: await usableLog(reader, engine.reporter) };
  } catch (error) {
    await engine.close();
    throw error;
  }
}

/** Opens a log that has passed the quick checks. The caller closes its engine. */
type OpenLog = () => Promise<TrainingLog>;

export async function collectionLog(name: string, settings: Settings, reporter: Reporter): Promise<OpenLog> {
  const { engine } = await readFrom(await Engine.open(settings, SILENT), name);
  await engine.close();
  return async () => readFrom(await Engine.open(settings, reporter), name);
}

/** Opening it ingests the folder, so that its queries pass the same privacy threshold as any. */
export async function folderLog(folder: string, settings: Settings, reporter: Reporter): Promise<OpenLog> {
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
  return async () => {
    const { engine, collectionName } = await new Bench({ documents, log, settings, keep: true, reporter }).serve(
      'semantic',
      true,
    );
    return readFrom(engine, collectionName);
  };
}
