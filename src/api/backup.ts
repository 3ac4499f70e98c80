import { mkdir, readFile, rename, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { checkCollectionName } from '../core/document.js';
import { DocqacError, failureOf, messageOf, refuseNewerFormat } from '../core/errors.js';
import { exportTo } from '../ingest/backup/export.js';
import type { IngestOptions } from '../ingest/files/ingest-paths.js';
import type { InputFailure } from '../ingest/ingest-run.js';
import { collectionNames } from '../store/collections.js';
import { Collection } from './collection.js';
import type { Engine } from './engine.js';

/** Written last, and names the collections, so that a file which is missing or left over is never mistaken. */
const CONTENTS = 'docqac-backup.json';
const FORMAT = 1;

export interface BackupReport {
  collections: string[];
  failures: (InputFailure & { collection: string })[];
}

export type RestoreOptions = Pick<IngestOptions, 'lexicalOnly'>;

/** A capital is marked, since names that differ only in case would be one file on macOS and Windows. */
const fileOf = (folder: string, name: string): string => join(folder, `${name.replace(/[A-Z]/g, '+$&')}.jsonl`);

/** Does the work for each collection. One that fails is reported, and the others go on. */
async function forEach(
  collections: string[],
  work: (name: string, onFailure: (failure: InputFailure) => void) => Promise<void>,
): Promise<BackupReport> {
  const failures: BackupReport['failures'] = [];
  for (const collection of collections) {
    const onFailure = (failure: InputFailure): void => void failures.push({ ...failure, collection });
    await work(collection, onFailure).catch((error) => {
      if (!(error instanceof DocqacError) || error.retryable) throw error;
      onFailure({ error: failureOf(error) });
    });
  }
  return { collections, failures };
}

/** Writes one export for each collection into a folder. */
export async function backUp({ store }: Engine, folder: string): Promise<BackupReport> {
  const cannotWrite = (cause: unknown): never => {
    throw new DocqacError('invalid_input', `Cannot write ${folder} (${messageOf(cause)}). Name another folder.`, {
      cause,
    });
  };
  const names = await collectionNames(store);
  // A mistyped --data must not replace a good backup's list with an empty one.
  if (names.length === 0)
    throw new DocqacError('not_found', 'There is no collection to back up. Check --data or --redis.');
  await mkdir(folder, { recursive: true, mode: 0o700 }).catch(cannotWrite);
  const report = await forEach(names, (name, onFailure) => exportTo(fileOf(folder, name), store, name, onFailure));
  const partial = join(folder, `${CONTENTS}.${process.pid}.partial`);
  await writeFile(partial, JSON.stringify({ format: FORMAT, collections: names }), { flush: true })
    .then(() => rename(partial, join(folder, CONTENTS)))
    .catch(cannotWrite);
  return report;
}

async function collectionsIn(folder: string): Promise<string[]> {
  const path = join(folder, CONTENTS);
  const { format, collections } = await readFile(path, 'utf8')
    .then((text) => JSON.parse(text))
    .then((contents) => ({ format: contents.format, collections: contents.collections.map(checkCollectionName) }))
    .catch((cause) => {
      const message = `Cannot read ${path} (${messageOf(cause)}). Name a folder that docqac backup wrote.`;
      throw new DocqacError('unreadable_file', message, { cause });
    });
  refuseNewerFormat(`The backup in ${folder}`, format, FORMAT);
  return collections;
}

/** Adds each collection of a backup under its own name, with its rules and searches. It deletes nothing. */
export async function restore(engine: Engine, folder: string, options: RestoreOptions = {}): Promise<BackupReport> {
  return forEach(await collectionsIn(folder), async (name, onFailure) => {
    const [collection, path] = [new Collection(engine, name), fileOf(folder, name)];
    const { notEmbedded } = await collection.ingest([path], { ...options, onFailure, isRestore: true });
    if (notEmbedded) onFailure({ path, error: notEmbedded.error });
    for (const failure of (await collection.importQueries(path)).failures) onFailure({ path, ...failure });
  });
}
