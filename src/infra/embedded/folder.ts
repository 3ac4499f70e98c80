import { closeSync, existsSync, fsyncSync, openSync, readFileSync, renameSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';

export const dataFileIn = (folder: string): string => join(folder, 'data.sqlite');
export const walFileIn = (folder: string): string => `${dataFileIn(folder)}-wal`;
/** Where release 0.1.0 keeps its data. A migration leaves a stub in its place, which that release refuses. */
export const lmdbFileIn = (folder: string): string => join(folder, 'data.mdb');
/** The copy that a migration writes. It is complete once the stub is in place. */
export const migratedFileIn = (folder: string): string => `${dataFileIn(folder)}.migrated`;

export const STUB_NOTE = '\0The data has moved to data.sqlite.\0';
/** The stub has three or four pages, of up to 64 KiB. */
const MOST_STUB_BYTES = 2 ** 18;

export const sizeOf = (file: string): number => statSync(file, { throwIfNoEntry: false })?.size ?? 0;

export function holdsLmdbData(folder: string): boolean {
  const file = lmdbFileIn(folder);
  if (!existsSync(file)) return false;
  return sizeOf(file) > MOST_STUB_BYTES || !readFileSync(file).includes(STUB_NOTE);
}

/** Checks the files in the order in which a migration changes them, so that a running migration is never missed. */
export const needsMigration = (folder: string): boolean => holdsLmdbData(folder) || existsSync(migratedFileIn(folder));

export function renameDurably(from: string, to: string): void {
  renameSync(from, to);
  // Windows cannot sync a folder.
  if (process.platform === 'win32') return;
  const descriptor = openSync(dirname(to), 'r');
  try {
    fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}
