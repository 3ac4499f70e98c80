import { DocqacError, messageOf } from '../../core/errors.js';
import { dataFileIn } from './folder.js';

/** SQLite's primary result codes. */
export const SQLITE = { busy: 5, ioError: 10, corrupt: 11, full: 13, notADatabase: 26 } as const;

export function hasResult(error: unknown, ...results: number[]): boolean {
  return results.includes(((error as { errcode?: number }).errcode ?? 0) & 0xff);
}

export function damaged(file: string, cause?: unknown): DocqacError {
  const rest =
    'is cut short or damaged, as by an unfinished copy. Restore it from a backup, or move the folder away and ingest again.';
  return new DocqacError('damaged_data', `${file} ${rest}`, { cause, publicMessage: `The data file ${rest}` });
}

function known(folder: string, cause: unknown): DocqacError | undefined {
  if (cause instanceof DocqacError) return cause;
  return hasResult(cause, SQLITE.corrupt, SQLITE.notADatabase) ? damaged(dataFileIn(folder), cause) : undefined;
}

export function cannotOpen(folder: string, cause: unknown): DocqacError {
  const isFull = hasResult(cause, SQLITE.full, SQLITE.ioError) || (cause as NodeJS.ErrnoException).code === 'ENOSPC';
  if (isFull) return cannotWrite(folder, cause);
  const message = `Cannot open the data folder ${folder} (${messageOf(cause)}). Check its permissions, or name another with --data.`;
  const publicMessage = 'The data folder cannot be opened. Check its permissions.';
  return known(folder, cause) ?? new DocqacError('invalid_setting', message, { cause, publicMessage });
}

export function cannotRead(folder: string, cause: unknown): DocqacError {
  const message = `Cannot read from ${folder} (${messageOf(cause)}). Check its disk.`;
  const publicMessage = 'The data folder cannot be read. Check its disk.';
  return known(folder, cause) ?? new DocqacError('unavailable', message, { cause, publicMessage });
}

export function cannotWrite(folder: string, cause: unknown): DocqacError {
  const message = `Cannot write to ${folder} (${messageOf(cause)}). Check its free space and permissions.`;
  const publicMessage = 'The data folder cannot be written to. Check its free space and permissions.';
  return known(folder, cause) ?? new DocqacError('store_full', message, { cause, publicMessage });
}
