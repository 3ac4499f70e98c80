import { hash } from 'node:crypto';
import type { Range } from '../../core/store.js';
import { asBuffer, boundsOf, type Commit, isSameValue } from '../backend.js';
import { type Database, LAYOUT, pragmaOf } from './database.js';

/** The table and its index each hold an entry's key, and a document has seven. So entries are kept under a hash. */
const HASHED_KEY_BYTES = 16;

export const hashedKey = (key: string | Buffer): Buffer =>
  Buffer.from(hash('sha256', key, 'hex').slice(0, 2 * HASHED_KEY_BYTES), 'hex');
const valueKey = (shard: string, key: string): string => `${shard}\0v${key}`;
const memberKey = (shard: string, set: string, member = ''): Buffer => Buffer.from(`${shard}\0s${set}\0${member}`);
const countersKey = (shard: string): string => `${shard}\0c`;
const isMemberKey = (key: Buffer): boolean => key[key.indexOf(0) + 1] === 's'.charCodeAt(0);

function statementsOn(database: Database) {
  return {
    get: database.prepare('SELECT value FROM entries WHERE key = ?'),
    set: database.prepare('INSERT INTO entries VALUES (?, ?) ON CONFLICT DO UPDATE SET value = excluded.value'),
    delete: database.prepare('DELETE FROM entries WHERE key = ?'),
    // A limit that is a bare parameter would have the statement planned again at each call.
    scan: database.prepare('SELECT key FROM members WHERE key >= ? AND key < ? ORDER BY key LIMIT +?'),
    has: database.prepare('SELECT 1 FROM members WHERE key = ?'),
    add: database.prepare('INSERT OR IGNORE INTO members VALUES (?)'),
    remove: database.prepare('DELETE FROM members WHERE key = ?'),
  };
}

/** Stores shards in SQLite tables. The caller must wrap writes in a transaction. */
export class Tables {
  readonly #statements: ReturnType<typeof statementsOn>;
  readonly #stored: (key: string | Buffer) => Buffer;

  constructor(database: Database) {
    this.#stored = pragmaOf(database, 'user_version') === LAYOUT.wholeKeys ? (key) => Buffer.from(key) : hashedKey;
    this.#statements = statementsOn(database);
  }

  get(shard: string, key: string): Uint8Array | undefined {
    return this.#statements.get.get(this.#stored(valueKey(shard, key)))?.value;
  }

  scan(shard: string, set: string, range: Range): string[] {
    const base = memberKey(shard, set);
    const [start, end] = Object.values(boundsOf(range)).map((bound) => Buffer.concat([base, bound]));
    const rows = this.#statements.scan.all(start, end, Math.min(range.limit, Number.MAX_SAFE_INTEGER));
    return rows.map(({ key }) => asBuffer(key).toString('utf8', base.length));
  }

  counters(shard: string): Record<string, number> {
    const row = this.#statements.get.get(this.#stored(countersKey(shard)));
    return row ? JSON.parse(asBuffer(row.value).toString()) : {};
  }

  apply(shard: string, commit: Commit): boolean {
    const { expect, expectMember, increment } = commit;
    if (expect && !isSameValue(this.get(shard, expect.key), expect.value)) return false;
    const statements = this.#statements;
    if (expectMember && !statements.has.get(memberKey(shard, expectMember.set, expectMember.member))) return false;
    for (const key of commit.delete ?? []) statements.delete.run(this.#stored(valueKey(shard, key)));
    for (const [key, value] of commit.set ?? []) statements.set.run(this.#stored(valueKey(shard, key)), value);
    for (const { name, add = [], remove = [] } of commit.sets ?? []) {
      for (const member of remove) statements.remove.run(memberKey(shard, name, member));
      for (const member of add) statements.add.run(memberKey(shard, name, member));
    }
    if (increment) {
      const counters = this.counters(shard);
      for (const [name, change] of Object.entries(increment)) counters[name] = (counters[name] ?? 0) + change;
      statements.set.run(this.#stored(countersKey(shard)), Buffer.from(JSON.stringify(counters)));
    }
    return true;
  }

  /** Takes an entry of an lmdb file, whose keys are those of layout 1. */
  insert(key: Buffer, value: Buffer): void {
    if (isMemberKey(key)) this.#statements.add.run(key);
    else this.#statements.set.run(this.#stored(key), value);
  }
}
