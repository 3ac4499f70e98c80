import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it, vi } from 'vitest';
import { Engine } from '../../src/api/engine.js';
import { OWNER } from '../../src/core/caller.js';
import { getJson, setJson } from '../../src/core/json-values.js';
import { SILENT } from '../../src/core/progress.js';
import { resolveSettings } from '../../src/infra/settings/settings.js';
import { compileQueryLog } from '../../src/query-log/compile.js';
import { logRevisionKey, logTrieKey, revisionOf } from '../../src/query-log/log-trie.js';
import { sharedQueries } from '../../src/query-log/shared-queries.js';
import { SearchImport } from '../../src/query-log/transfer.js';
import { CollectionReader } from '../../src/search/collection-reader.js';
import { loggedQueries } from '../../src/search/logged-queries.js';
import { runCommand } from '../support/command.js';
import { numbered } from '../support/ingestion.js';
import { collectionWith, LEASE, offered, openLibrary, RECIPE } from '../support/library.js';
import { scratchFolder } from '../support/scratch.js';

const data = scratchFolder();
let docqac;
let engine;
beforeAll(async () => {
  docqac = await openLibrary({ data });
  engine = await Engine.open(resolveSettings({ data }), SILENT);
});
afterAll(() => engine.close());

const USERS = ['a', 'b', 'c'];
const SLUR = 'the landlord is a crook';
const FAIR = 'the deposits of tenants';

async function post(collection, query, document?) {
  for (const user of USERS) await collection.logSearch({ query, document, user });
  // An import ends with a fold.
  await collection.importQueries([]);
}

/** The scopes that offer a query: for its start, for a later word or for a typo. */
async function scopesOf(collection, query) {
  const prefixes = [query.slice(0, 7), query.split(' ').at(-1), `${query.slice(0, 5)}x${query.slice(6, 8)}`];
  const scopes = [];
  for (const scope of ['lease', 'recipe', undefined]) {
    const lists = await Promise.all(prefixes.map((prefix) => offered(collection, prefix, scope, { size: 50 })));
    if (lists.flat().includes(query)) scopes.push(scope ?? 'all');
  }
  return scopes;
}

describe('a posted search', () => {
  it.each(['lease', 'recipe', undefined])('made in %s is offered only for a text that has its words', async (where) => {
    const collection = await collectionWith(docqac, [LEASE, RECIPE]);
    const unfounded = [SLUR, 'the landlord 💩', 'landlord of sourdough'];
    for (const query of [...unfounded, FAIR]) await post(collection, query, where);
    for (const query of unfounded) expect(await scopesOf(collection, query)).toEqual([]);
    expect(await scopesOf(collection, FAIR)).toEqual(['lease', 'all']);
  });

  it('is offered while the text has its words', async () => {
    const collection = await collectionWith(docqac, [LEASE, RECIPE]);
    await post(collection, SLUR);
    await collection.put({ ...LEASE, text: `${LEASE.text} No crooks.` }, { lexicalOnly: true });
    expect(await scopesOf(collection, SLUR)).toEqual(['lease', 'all']);
    await collection.put(LEASE, { lexicalOnly: true });
    expect(await scopesOf(collection, SLUR)).toEqual([]);
  });

  it('is offered across a large collection, whichever documents answer', async () => {
    const collection = await collectionWith(docqac, [LEASE, ...numbered(101)]);
    for (const query of ['why park', 'why crooks park']) await post(collection, query, 'lease');
    expect((await offered(collection, 'why')).filter((text) => text.startsWith('why'))).toEqual(['why park']);
  });

  it('is not trained on without its words', async () => {
    const collection = await collectionWith(docqac, [LEASE], 'trained');
    for (const query of [SLUR, FAIR]) await post(collection, query, 'lease');
    const learned = [];
    for await (const { query } of sharedQueries(engine.store.collection('trained'))) learned.push(query);
    expect(learned).toEqual([FAIR]);
  });
});

describe('an imported search', () => {
  const [COUNTED, NAMED] = ['the dog policy', 'the smoking rules'];

  async function logged(name) {
    const collection = await collectionWith(docqac, [LEASE, RECIPE], name);
    await post(collection, SLUR, 'lease');
    await collection.importQueries([
      { query: COUNTED, document: 'lease' },
      ...USERS.map((user) => ({ query: NAMED, document: 'lease', user })),
      { query: SLUR, document: 'lease', user: 'd' },
    ]);
    return collection;
  }

  async function expectOnlyImported(collection) {
    for (const query of [COUNTED, NAMED]) expect(await scopesOf(collection, query)).toEqual(['lease', 'all']);
    expect(await scopesOf(collection, SLUR)).toEqual([]);
  }

  it('is trusted, and a posted one is not, before and after a restore', async () => {
    await expectOnlyImported(await logged('exported'));
    const file = join(scratchFolder(), 'backup.jsonl');
    await runCommand(['export', file, '--data', data, '--collection', 'exported']);
    const restored = docqac.collection('restored');
    await restored.ingest([file], { lexicalOnly: true });
    await restored.importQueries(file);
    await expectOnlyImported(restored);
  });

  it('is told from a posted one in the tries of format 1', async () => {
    const collection = await logged('old');
    const { values } = engine.store.collection('old');
    for (const scope of ['lease', '']) {
      const bytes = Uint8Array.of(1, ...(await values.get(logTrieKey(scope))).subarray(1));
      await values.set(logTrieKey(scope), bytes);
      await setJson(values, logRevisionKey(scope), revisionOf(bytes));
    }
    expect(await scopesOf(collection, SLUR)).toEqual([]);
    await vi.waitFor(() => expectOnlyImported(collection), { timeout: 30_000, interval: 200 });
  });
});

describe("a log's trie", () => {
  async function add(collection, query) {
    const searches = new SearchImport(collection);
    await searches.add({ query });
    await searches.finish();
    await compileQueryLog(collection);
  }

  async function queriesIn(collection) {
    engine.recent.clear();
    const trie = await loggedQueries(await CollectionReader.of(engine, collection, OWNER), '');
    return [...trie.entries()].map(({ text }) => text);
  }

  it('is not cached under the hash of the one that it replaced', async () => {
    const [first, second] = ['first', 'second'].map((name) => engine.store.collection(name));
    for (const collection of [first, second]) await add(collection, 'rent');
    const revision = await getJson(first.values, logRevisionKey(''));
    const bytes = await first.values.get(logTrieKey(''));
    await add(first, 'secret plan');
    await setJson(first.values, logRevisionKey(''), revision);
    expect(await queriesIn(first)).toEqual(['rent', 'secret plan']);
    expect(await queriesIn(second)).toEqual(['rent']);
    await first.values.set(logTrieKey(''), bytes);
    expect(await queriesIn(first)).toEqual(['rent']);
  });

  it('keeps the revision of the later fold when an earlier one finishes last', async () => {
    const collection = engine.store.collection('overtaken');
    const { values } = collection;
    const set = values.set.bind(values);
    vi.spyOn(values, 'set').mockImplementationOnce(async (...args) => {
      await add(collection, 'deposit');
      return set(...args);
    });
    await add(collection, 'rent');
    expect(await queriesIn(collection)).toEqual(['deposit', 'rent']);
    expect(await getJson(values, logRevisionKey(''))).toBe(revisionOf(await values.get(logTrieKey(''))));
  });
});
