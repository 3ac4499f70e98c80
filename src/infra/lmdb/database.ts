import { accessSync, constants, mkdirSync, statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import type { RootDatabase } from 'lmdb';

export type Database = RootDatabase<Buffer, Buffer>;

/** Address space only, and it grows. lmdb keeps every outgrown map, whose pages would count as resident twice. */
const MAP_BYTES = 2 ** 33;

export const dataFileIn = (folder: string): string => join(folder, 'data.mdb');

export function openDatabase(path: string): Database {
  // It holds documents and searches, which other users of the machine may have no right to.
  mkdirSync(path, { recursive: true, mode: 0o700 });
  accessSync(path, constants.R_OK | constants.W_OK);
  // The CommonJS build is one file, and loads in half the time.
  const { open } = createRequire(import.meta.url)('lmdb') as typeof import('lmdb');
  return open({
    path,
    noSubdir: false,
    encoding: 'binary',
    keyEncoding: 'binary',
    maxReaders: 1024,
    mapSize: MAP_BYTES,
  });
}

/** In bytes: how long the file is, and where its header says that its last page ends. It reads no other page. */
export function extentOf(database: Database, folder: string): { size: number; end: number; pageSize: number } {
  // The header first: a writer extends the file before it moves the header on.
  const { lastPageNumber, pageSize } = database.getStats() as { lastPageNumber: number; pageSize: number };
  return { size: statSync(dataFileIn(folder)).size, end: (lastPageNumber + 1) * pageSize, pageSize };
}
