import { existsSync, rmSync, statfsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import type { RootDatabase } from 'lmdb';
import { DocqacError, messageOf } from '../../core/errors.js';
import { buildDatabase, lockFolder } from './database.js';
import { damaged } from './errors.js';
import { dataFileIn, holdsLmdbData, lmdbFileIn, migratedFileIn, renameDurably, STUB_NOTE, sizeOf } from './folder.js';
import { Tables } from './tables.js';

type Lmdb = RootDatabase<Buffer, Buffer>;

/** lmdb maps its lock files, and dies as if the data were damaged where there is no room for them. */
const LEAST_FREE_BYTES = 2 ** 18;

function openLmdb(path: string, noSubdir: boolean): Lmdb {
  const { open } = createRequire(import.meta.url)('lmdb') as typeof import('lmdb');
  return open({ path, noSubdir, encoding: 'binary', keyEncoding: 'binary', maxReaders: 1024, overlappingSync: false });
}

/**
 * Copies lmdb's file and puts a stub in its place. Until then the old file is the data, and a run that follows a crash
 * starts again; from then on the copy is, and only awaits `adoptMigrated`.
 */
export async function migrate(folder: string): Promise<void> {
  const lock = lockFolder(folder);
  try {
    if (holdsLmdbData(folder)) await replaceLmdbFile(folder);
  } finally {
    lock.close();
  }
}

async function replaceLmdbFile(folder: string): Promise<void> {
  const file = lmdbFileIn(folder);
  if (existsSync(dataFileIn(folder))) {
    throw new DocqacError(
      'conflict',
      `${folder} holds data in both data.sqlite and an earlier release's data.mdb. Move one of them away.`,
    );
  }
  if (sizeOf(file) === 0) throw damaged(file);
  const stub = join(folder, 'stub.mdb');
  try {
    const { bavail, bsize } = statfsSync(folder);
    if (bavail * bsize < LEAST_FREE_BYTES) throw new Error('the disk is full');
    await writeStub(stub);
    await copy(folder);
  } catch (error) {
    for (const leftover of [stub, migratedFileIn(folder)]) rmSync(leftover, { force: true });
    if (error instanceof DocqacError) throw error;
    if (/MDB_(INVALID|CORRUPTED|PAGE_NOTFOUND)/.test(messageOf(error))) throw damaged(file);
    throw new DocqacError(
      'store_full',
      `Cannot convert ${file} to this release's format (${messageOf(error)}). It is unchanged. Check the folder's permissions, and that there is room for a second copy.`,
    );
  }
  renameDurably(stub, file);
}

async function copy(folder: string): Promise<void> {
  const source = openLmdb(folder, false);
  try {
    refuseIfInUse(source, folder);
    const { lastPageNumber, pageSize, entryCount } = source.getStats() as Record<string, number>;
    // lmdb leaves final pages unwritten if they are free, so only a partial page proves that the file is truncated.
    const size = sizeOf(lmdbFileIn(folder));
    if (size < (lastPageNumber + 1) * pageSize && size % pageSize !== 0) throw damaged(lmdbFileIn(folder));
    buildDatabase(migratedFileIn(folder), (database) => {
      const tables = new Tables(database);
      let copied = 0;
      for (const { key, value } of source.getRange()) {
        tables.insert(key, value);
        copied++;
      }
      refuseIfInUse(source, folder);
      if (copied !== entryCount) throw damaged(lmdbFileIn(folder));
    });
  } finally {
    await source.close();
  }
}

/** An earlier release that has the file open would go on writing to it, and those writes would be lost. */
function refuseIfInUse(source: Lmdb, folder: string): void {
  source.readerCheck();
  const pids = Array.from(source.readerList().matchAll(/^\s*(\d+) /gm), ([, pid]) => Number(pid));
  const other = pids.find((pid) => pid !== process.pid);
  if (other === undefined) return;
  throw new DocqacError(
    'conflict',
    `An earlier release of docqac (process ${other}) is using ${folder}. Stop it, so that this one can convert the data.`,
  );
}

/** A store that says it has format 2, so that release 0.1.0 asks for an upgrade instead of starting an empty one. */
async function writeStub(file: string): Promise<void> {
  rmSync(file, { force: true });
  const stub = openLmdb(file, true);
  stub.transactionSync(() => {
    stub.putSync(Buffer.from('_store\0vformat'), Buffer.from('2'));
    stub.putSync(Buffer.from('_store\0vnote'), Buffer.from(STUB_NOTE));
  });
  await stub.close();
  rmSync(`${file}-lock`, { force: true });
}
