import { setTimeout } from 'node:timers/promises';
import { DocqacError, messageOf } from '../../core/errors.js';
import { connect, WAIT_FOREVER_MS } from './database.js';
import { dataFileIn } from './folder.js';

/** How long another program, such as a backup, may keep the log in use. */
const CHECKPOINT_MS = 60_000;

/**
 * Writes the data file anew and empties the log. `secure_delete` would not do: it leaves the copies of a row that
 * stayed behind when the row moved between pages.
 */
export async function purge(folder: string): Promise<void> {
  // The temporary copy belongs on the data's own disk. SQLite reads this when it is first used.
  process.env.SQLITE_TMPDIR = folder;
  const database = connect(dataFileIn(folder), WAIT_FOREVER_MS);
  try {
    database.exec('VACUUM; PRAGMA busy_timeout = 1000');
    const checkpoint = database.prepare('PRAGMA wal_checkpoint(TRUNCATE)');
    const deadlineMs = performance.now() + CHECKPOINT_MS;
    while (checkpoint.get().busy) {
      if (performance.now() > deadlineMs) throw new Error('another program keeps it in use');
      await setTimeout(20);
    }
  } catch (error) {
    throw new DocqacError(
      'store_full',
      `The deleted text may still be in the data folder, which could not be rewritten (${messageOf(error)}). That takes free space of twice its size. Try again.`,
    );
  } finally {
    database.close();
  }
}
