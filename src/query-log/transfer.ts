import { createHash } from 'node:crypto';
import { DocqacError } from '../core/errors.js';
import { LIMITS } from '../core/limits.js';
import { isObject } from '../core/metadata.js';
import type { CollectionStore } from '../core/store.js';
import type { QueryRecord } from '../core/wire.js';
import { isProtected } from '../store/sync-source.js';
import { checkOutcome, eventsOf, type SearchEvent } from './events.js';
import { addSearches, admit, hashUser, removeSearches, searchesIn } from './log.js';
import { DAY_MS, dateOf, IMPORTED, PAGE, rangeOf, type StoredSearch, today } from './records.js';
import { UserKeys } from './user-keys.js';
import { isCount } from './weights.js';

/** The `batch` of a search that was imported under a user's name. */
const NAMED_BATCH = 'named';

/** Every search in the log, in the form that an import reads back with nothing lost and nothing made public. */
export async function* exportSearches(collection: CollectionStore): AsyncGenerator<QueryRecord> {
  const keys = await UserKeys.read(collection);
  for await (const page of searchesIn(collection, rangeOf('q'))) {
    const events = await Promise.all(page.map((search) => (isCount(search) ? [] : eventsOf(collection, search))));
    for (const [n, { query, document, user, day, count, lost, isImported }] of page.entries()) {
      const author = user.startsWith(IMPORTED)
        ? { batch: user.slice(1) }
        : { userHash: user, userKey: keys.keyOf(user), batch: isImported ? NAMED_BATCH : undefined };
      const outcomes = events[n].length > 0 ? events[n].map(({ id, outcome }) => ({ id, ...outcome })) : undefined;
      yield { query, document: document || undefined, count, day: dateOf(day), ...author, lost, outcomes };
    }
  }
}

function dayOf(date: string | undefined): number {
  if (date === undefined) return today();
  const day = /^\d{4}-\d\d-\d\d/.test(date) ? Math.floor(Date.parse(date.slice(0, 10)) / DAY_MS) : Number.NaN;
  if (day >= 0) return Math.min(day, today());
  throw new DocqacError('invalid_input', `The day "${date}" is not a date. Write it as 2026-01-31.`);
}

function checkToken(name: string, value: string): string {
  if (/^[\w-]{1,64}$/.test(value)) return value;
  throw new DocqacError('invalid_input', `The ${name} is not one that docqac exported. Remove it, or export again.`);
}

function checkLost(lost: number[] | undefined): number[] | undefined {
  if (lost === undefined || (Array.isArray(lost) && lost.length <= LIMITS.prefixLength && lost.every(Number.isInteger)))
    return lost;
  throw new DocqacError(
    'invalid_input',
    'The field "lost" is not one that docqac exported. Remove it, or export again.',
  );
}

/** A record that names its user and day is one search in the insights, unless it lists its outcomes. */
function checkOutcomes({ user, day, outcomes }: QueryRecord): Pick<SearchEvent, 'id' | 'outcome'>[] {
  const listed = outcomes ?? (user !== undefined && day !== undefined ? [{}] : []);
  if (!Array.isArray(listed) || !listed.every(isObject))
    throw new DocqacError('invalid_input', 'The field "outcomes" must be a list of objects.');
  // With its place in the list for an id, importing an outcome twice changes nothing.
  return listed.map((each, n) => ({ id: checkToken('id', String(each.id ?? n)), outcome: checkOutcome(each) }));
}

/**
 * One import. A record that names its user stays private until enough users have made it. A search that a reader
 * posted still needs verification after an export and import.
 * Counts with no user are summed, and filed under a hash of their content, so that importing them twice changes nothing.
 */
export class SearchImport {
  readonly #counts = new Map<string, Omit<StoredSearch, 'user'>>();
  readonly #content = createHash('sha256');
  readonly #unwritten: StoredSearch[] = [];
  readonly #unwrittenEvents: SearchEvent[] = [];
  #keys?: UserKeys;

  constructor(private readonly collection: CollectionStore) {}

  /** Says whether the query may be learned. Throws for a bad record, and the import can go on. */
  async add(record: QueryRecord): Promise<boolean> {
    const { count = 1 } = record;
    if (!(count >= 0 && count <= Number.MAX_SAFE_INTEGER)) {
      throw new DocqacError('invalid_input', `The count ${count} is not a number of searches. Give zero or more.`);
    }
    if (record.isProtected && !(await isProtected(this.collection))) {
      const message = 'The search comes from a protected collection, and this one is not. Ingest the export first.';
      throw new DocqacError('invalid_input', message);
    }
    const admitted = admit(record.query, record.document);
    if (!admitted || count === 0) return admitted !== undefined;
    const search = { ...admitted, day: dayOf(record.day), count, lost: checkLost(record.lost) };
    const outcomes = checkOutcomes(record);
    const user = await this.#authorOf(record);
    if (user) {
      if (!user.startsWith(IMPORTED))
        for (const each of outcomes) this.#unwrittenEvents.push({ ...search, user, ...each });
      const isImported = record.userHash === undefined || record.batch !== undefined;
      await this.#write(user.startsWith(IMPORTED) ? { ...search, user } : { ...search, user, count: 1, isImported });
    } else {
      const key = JSON.stringify([search.query, search.document, record.day && search.day]);
      this.#content.update(key + count);
      this.#counts.set(key, { ...search, count: count + (this.#counts.get(key)?.count ?? 0) });
    }
    return true;
  }

  async finish(): Promise<void> {
    const user = IMPORTED + this.#content.digest('base64url').slice(0, 12);
    const lost = await this.#lostIn(rangeOf('u', user));
    await removeSearches(this.collection, rangeOf('u', user));
    for (const search of this.#counts.values()) {
      await this.#write({ ...search, user, lost: search.lost ?? lost.get(search.group + search.document) });
    }
    await this.#flush();
  }

  /** The `lost` fields of an earlier import of the same counts, by group and document. */
  async #lostIn(prefix: string): Promise<Map<string, number[]>> {
    const found = new Map<string, number[]>();
    for await (const page of searchesIn(this.collection, prefix)) {
      for (const { group, document, lost } of page) if (lost) found.set(group + document, lost);
    }
    return found;
  }

  async #authorOf({ user, userHash, userKey, batch }: QueryRecord): Promise<string | undefined> {
    if (userHash !== undefined) {
      if (userKey !== undefined && !this.#keys?.keys.includes(userKey)) {
        this.#keys = await UserKeys.ensure(this.collection, checkToken('userKey', userKey));
      }
      return checkToken('userHash', userHash);
    }
    if (user !== undefined) {
      this.#keys ??= await UserKeys.ensure(this.collection);
      return hashUser(this.collection, this.#keys, user);
    }
    return batch === undefined ? undefined : IMPORTED + checkToken('batch', batch);
  }

  async #write(search: StoredSearch): Promise<void> {
    if (this.#unwritten.push(search) + this.#unwrittenEvents.length >= PAGE) await this.#flush();
  }

  #flush(): Promise<void> {
    return addSearches(this.collection, this.#unwritten.splice(0), this.#unwrittenEvents.splice(0));
  }
}
