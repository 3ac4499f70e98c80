import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { DocqacError } from '../../core/errors.js';
import type { Range } from '../../core/store.js';
import type { Backend, Commit } from '../backend.js';
import { noteClosed, releaseClosed } from './closed-connections.js';
import type { MaintenanceFunctions } from './data-folder.child.js';
import { adoptMigrated, type Database, openDatabase } from './database.js';
import { cannotOpen, cannotRead, cannotWrite, damaged } from './errors.js';
import { dataFileIn, lmdbFileIn, needsMigration } from './folder.js';
import { GroupCommit } from './group-commit.js';
import { Tables } from './tables.js';

interface Connection {
  database: Database;
  tables: Tables;
  writes: GroupCommit;
}

/** The embedded backend. Several processes may share the folder, which only the first write creates. */
export class SqliteBackend implements Backend {
  readonly location: string;
  lastWriteFailure: Error | undefined;
  #connection: Connection | undefined;
  #closing: Promise<void> | undefined;

  private constructor(folder: string) {
    this.location = resolve(folder);
  }

  /** Migrates a folder that lmdb wrote. */
  static async open(folder: string): Promise<SqliteBackend> {
    const backend = new SqliteBackend(folder);
    const { location } = backend;
    await releaseClosed(location);
    try {
      if (needsMigration(location)) {
        await inChild('migrate', location);
        adoptMigrated(location);
      }
    } catch (error) {
      throw cannotOpen(location, error);
    }
    // Only lmdb's stub is left.
    if (existsSync(lmdbFileIn(location)) && !existsSync(dataFileIn(location))) throw damaged(dataFileIn(location));
    return backend;
  }

  async get(shard: string, key: string): Promise<Uint8Array | undefined> {
    return this.#read((tables) => tables.get(shard, key));
  }

  async scan(shard: string, set: string, range: Range): Promise<string[]> {
    return this.#read((tables) => tables.scan(shard, set, range)) ?? [];
  }

  async counters(shard: string): Promise<Record<string, number>> {
    return this.#read((tables) => tables.counters(shard)) ?? {};
  }

  async commit(shard: string, commit: Commit): Promise<boolean> {
    try {
      const { tables, writes } = this.#connect();
      return await writes.write(() => tables.apply(shard, commit));
    } catch (error) {
      this.lastWriteFailure = cannotWrite(this.location, error);
      throw this.lastWriteFailure;
    }
  }

  async purge(): Promise<void> {
    if (this.#exists()) await inChild('purge', this.location);
  }

  async memory(): Promise<undefined> {}

  close(): Promise<void> {
    this.#closing ??= this.#disconnect();
    return this.#closing;
  }

  async #disconnect(): Promise<void> {
    if (!this.#connection) return;
    try {
      await this.#connection.writes.close();
    } finally {
      this.#connection.database.close();
      this.#connection = undefined;
      noteClosed(this.location);
    }
  }

  #exists(): boolean {
    return this.#connection !== undefined || existsSync(dataFileIn(this.location));
  }

  #read<Result>(read: (tables: Tables) => Result): Result | undefined {
    try {
      return this.#exists() ? read(this.#connect().tables) : undefined;
    } catch (error) {
      throw cannotRead(this.location, error);
    }
  }

  #connect(): Connection {
    if (this.#closing) throw new DocqacError('unavailable', 'The store has been closed. Open it again.');
    if (this.#connection) return this.#connection;
    try {
      const database = openDatabase(this.location);
      this.#connection = { database, tables: new Tables(database), writes: new GroupCommit(database, this.location) };
      return this.#connection;
    } catch (error) {
      throw cannotOpen(this.location, error);
    }
  }
}

/** Both tasks rewrite all the data, which would block the event loop. */
async function inChild(task: keyof MaintenanceFunctions, folder: string): Promise<void> {
  const child = new (await import('../child-process.js')).Child<MaintenanceFunctions>('data-folder');
  try {
    await child.call[task](folder);
  } catch (error) {
    // lmdb maps its file, so reading a page that is missing kills the process.
    const hasCrashed = ['SIGBUS', 'SIGSEGV', 'SIGABRT'].includes(child.process.signalCode ?? '');
    throw task === 'migrate' && hasCrashed ? damaged(lmdbFileIn(folder), error) : error;
  } finally {
    await child.stop();
  }
}
