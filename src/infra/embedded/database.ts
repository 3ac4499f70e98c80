import { accessSync, constants, existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import type { DatabaseSyncInstance as Database } from '@photostructure/sqlite';
import { refuseNewerFormat } from '../../core/errors.js';
import { damaged, hasResult, SQLITE } from './errors.js';
import { dataFileIn, migratedFileIn, renameDurably, sizeOf, walFileIn } from './folder.js';

export type { Database };

/** Most values are of one to three kilobytes. Small pages chain them tightly, where large ones are left partly empty. */
const PAGE_BYTES = 1024;
/** Layout 1 has pages of 4,096 bytes, and keeps its entries under their whole keys. A file keeps its layout. */
export const LAYOUT = { wholeKeys: 1, hashedKeys: 2 } as const;
/** The log is moved into the data file when it has grown to this. */
const LOG_BYTES = 2 ** 22;
/** How long a read waits, which it does only while another process recovers or closes the log. */
export const BUSY_MS = 30_000;
export const WAIT_FOREVER_MS = 2 ** 31 - 1;
/** Twice the shared-memory file, which SQLite must create before it can read. */
const RESERVE_BYTES = 2 ** 16;

export function connect(file: string, timeout: number): Database {
  const { DatabaseSync } = createRequire(import.meta.url)(
    '@photostructure/sqlite',
  ) as typeof import('@photostructure/sqlite');
  return new DatabaseSync(file, { timeout });
}

export const pragmaOf = (database: Database, name: string): number => database.prepare(`PRAGMA ${name}`).get()[name];

/** Keeps other processes from creating or migrating the data file. The system frees the lock of one that dies. */
export function lockFolder(folder: string): { close(): void } {
  const lock = connect(join(folder, 'setup.lock'), WAIT_FOREVER_MS);
  try {
    lock.exec('PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE');
    return lock;
  } catch (error) {
    lock.close();
    throw error;
  }
}

/** Writes a database under a name that no reader opens, so it needs no journal. */
export function buildDatabase(file: string, fill?: (database: Database) => void): void {
  rmSync(file, { force: true });
  const database = connect(file, 0);
  try {
    // Values are in a table with row ids: a lookup in a WITHOUT ROWID table reads each large value that it passes.
    database.exec(`
      PRAGMA page_size = ${PAGE_BYTES}; PRAGMA auto_vacuum = INCREMENTAL;
      PRAGMA journal_mode = MEMORY; PRAGMA synchronous = FULL;
      BEGIN;
      CREATE TABLE entries (key BLOB PRIMARY KEY, value BLOB NOT NULL);
      CREATE TABLE members (key BLOB PRIMARY KEY) WITHOUT ROWID;
      PRAGMA user_version = ${LAYOUT.hashedKeys}`);
    fill?.(database);
    database.exec('COMMIT; PRAGMA journal_mode = WAL');
  } finally {
    database.close();
  }
}

/** The file appears whole or not at all, so an empty one is always a damaged one. */
function create(folder: string): void {
  // It holds documents and searches, which other users of the machine may have no right to.
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const file = dataFileIn(folder);
  const lock = lockFolder(folder);
  try {
    if (existsSync(file)) return;
    buildDatabase(`${file}.new`);
    renameDurably(`${file}.new`, file);
  } finally {
    lock.close();
  }
}

/** A migration's last step. It follows the end of the process that wrote the copy: Windows renames no open file. */
export function adoptMigrated(folder: string): void {
  const lock = lockFolder(folder);
  try {
    if (existsSync(migratedFileIn(folder))) renameDurably(migratedFileIn(folder), dataFileIn(folder));
  } finally {
    lock.close();
  }
}

/** SQLite itself notices whole pages that are missing. A log that is not empty may hold the rest of the last one. */
const endsInsidePage = (folder: string, pageBytes: number): boolean =>
  sizeOf(dataFileIn(folder)) % pageBytes !== 0 && sizeOf(walFileIn(folder)) === 0;

function openChecked(folder: string): Database {
  const file = dataFileIn(folder);
  if (sizeOf(file) === 0) throw damaged(file);
  const database = connect(file, BUSY_MS);
  try {
    database.exec(`
      SELECT 1 FROM entries LIMIT 0;
      PRAGMA synchronous = NORMAL; PRAGMA cache_size = -16384; PRAGMA journal_size_limit = ${2 ** 26}`);
    refuseNewerFormat(file, pragmaOf(database, 'user_version'), LAYOUT.hashedKeys);
    const pageBytes = pragmaOf(database, 'page_size');
    if (endsInsidePage(folder, pageBytes)) throw damaged(file);
    database.exec(`PRAGMA wal_autocheckpoint = ${LOG_BYTES / pageBytes}`);
    return database;
  } catch (error) {
    database.close();
    throw error;
  }
}

/** Creates what is missing. A little space is kept in reserve, and given up in order to open a folder on a full disk. */
export function openDatabase(folder: string): Database {
  if (!existsSync(dataFileIn(folder))) create(folder);
  accessSync(folder, constants.R_OK | constants.W_OK);
  const reserve = join(folder, 'reserve');
  try {
    if (sizeOf(reserve) < RESERVE_BYTES) writeFileSync(reserve, Buffer.alloc(RESERVE_BYTES));
  } catch {
    // The disk is full, which must not stop reads.
  }
  try {
    return openChecked(folder);
  } catch (error) {
    if (!hasResult(error, SQLITE.full, SQLITE.ioError)) throw error;
    rmSync(reserve, { force: true });
    return openChecked(folder);
  }
}
