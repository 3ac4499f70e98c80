import { type FileHandle, open } from 'node:fs/promises';
import { setImmediate, setTimeout } from 'node:timers/promises';
import { backOffMs } from '../retry.js';
import { BUSY_MS, type Database, pragmaOf } from './database.js';
import { hasResult, SQLITE } from './errors.js';
import { walFileIn } from './folder.js';

const LOCK_PAUSE = { firstMs: 1, longestMs: 16 };
const KEPT_FREE_SHARE = 0.01;
/** Closing blocks other writers meanwhile, so it releases no more than takes about a second. */
const MOST_RELEASED_PAGES = 100_000;

interface Write {
  apply(): boolean;
  resolve(isApplied: boolean): void;
  reject(error: unknown): void;
}

/**
 * Joins the writes of one turn of the event loop, and those that arrive during a sync, into one transaction. Each is
 * answered once it is on the disk. Neither the wait for another process's lock nor that sync blocks the event loop.
 */
export class GroupCommit {
  readonly #database: Database;
  readonly #folder: string;
  readonly #waiting: Write[] = [];
  #draining: Promise<void> | undefined;
  #wal: FileHandle | undefined;

  constructor(database: Database, folder: string) {
    this.#database = database;
    this.#folder = folder;
  }

  write(apply: () => boolean): Promise<boolean> {
    return new Promise((resolve, reject) => {
      this.#waiting.push({ apply, resolve, reject });
      this.#draining ??= this.#drain();
    });
  }

  async close(): Promise<void> {
    await this.#draining;
    if (!this.#wal) return;
    await this.#wal.close();
    try {
      this.#releaseFreePages();
      this.#withoutWaiting('PRAGMA wal_checkpoint(TRUNCATE)');
    } catch {
      // With no room to move the log into the data file, the log stays, and nothing is lost.
    }
  }

  /** An ingest leaves the room of its input and of merged segments free. A little is kept for the next writes. */
  #releaseFreePages(): void {
    const [free, all] = ['freelist_count', 'page_count'].map((name) => pragmaOf(this.#database, name));
    if (free > KEPT_FREE_SHARE * all) this.#withoutWaiting(`PRAGMA incremental_vacuum(${MOST_RELEASED_PAGES})`);
  }

  async #drain(): Promise<void> {
    while (this.#waiting.length > 0) {
      await setImmediate();
      let group: Write[] | undefined;
      try {
        for (let attempt = 0; !this.#withoutWaiting('BEGIN IMMEDIATE'); attempt++) {
          await setTimeout(backOffMs(attempt, LOCK_PAUSE));
        }
        group = this.#waiting.splice(0);
        const results = this.#commit(group);
        await this.#sync();
        for (const [n, { resolve }] of group.entries()) resolve(results[n]);
      } catch (error) {
        for (const { reject } of group ?? this.#waiting.splice(0)) reject(error);
      }
    }
    this.#draining = undefined;
  }

  #commit(group: Write[]): boolean[] {
    try {
      const results = group.map(({ apply }) => apply());
      this.#database.exec('COMMIT');
      return results;
    } finally {
      if (this.#database.isTransaction) this.#database.exec('ROLLBACK');
    }
  }

  /**
   * This sync is all that `synchronous = FULL` adds to NORMAL. The log's file stays in place while the database is open,
   * and SQLite keeps no lock on it that closing a second descriptor would drop.
   */
  async #sync(): Promise<void> {
    this.#wal ??= await open(walFileIn(this.#folder), 'r+');
    await this.#wal.datasync();
  }

  /** False if another process holds the lock. */
  #withoutWaiting(sql: string): boolean {
    this.#database.exec('PRAGMA busy_timeout = 0');
    try {
      this.#database.exec(sql);
      return true;
    } catch (error) {
      if (hasResult(error, SQLITE.busy)) return false;
      throw error;
    } finally {
      this.#database.exec(`PRAGMA busy_timeout = ${BUSY_MS}`);
    }
  }
}
