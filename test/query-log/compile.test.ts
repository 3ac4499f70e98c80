import fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { SILENT } from '../../src/core/progress.js';
import { resolveSettings } from '../../src/infra/settings/settings.js';
import { compileQueryLog, hasUncompiledSearches } from '../../src/query-log/compile.js';
import { recordSearch, removeUserSearches } from '../../src/query-log/log.js';
import { logTrieKey, openLogTrie } from '../../src/query-log/log-trie.js';
import { SEARCHES } from '../../src/query-log/records.js';
import { looksSensitive } from '../../src/query-log/sensitive.js';
import { exportSearches, SearchImport } from '../../src/query-log/transfer.js';
import { openStore } from '../../src/store/open.js';
import { scratchFolder } from '../support/scratch.js';

let store;
let made = 0;
beforeAll(async () => {
  store = await openStore(resolveSettings({ data: scratchFolder() }), SILENT);
});
afterAll(() => store.close());

const newCollection = () => store.collection(`c${made++}`);

async function weightsIn(collection, scope) {
  const bytes = await collection.values.get(logTrieKey(scope));
  const entries = bytes ? [...openLogTrie(bytes).trie.entries()] : [];
  return Object.fromEntries(entries.map(({ text, weight }) => [text, Math.round(weight)]));
}

function weightsByCounting(searches, scope) {
  const inScope = searches.filter(({ document }) => scope === '' || document === scope);
  const weights = {};
  for (const query of new Set(inScope.map((search) => search.query))) {
    const same = inScope.filter((search) => search.query === query);
    if (new Set(same.map(({ user }) => user)).size < 3) continue;
    weights[query] = new Set(same.map(({ user, document }) => `${user} ${document}`)).size;
  }
  return weights;
}

it('folds, step by step and in racing pairs, to what counting the whole log gives', async () => {
  const user = fc.constantFrom('u1', 'u2', 'u3', 'u4');
  const search = fc.record({
    query: fc.constantFrom('rent', 'rent review'),
    document: fc.constantFrom('a', 'b'),
    user,
  });
  const step = fc.oneof({ weight: 12, arbitrary: search }, fc.record({ erase: user }), fc.constant('fold'));
  const property = fc.asyncProperty(fc.array(step, { minLength: 15, maxLength: 30 }), async (steps) => {
    const collection = newCollection();
    const folds = [];
    let searches = [];
    for (const each of steps) {
      if (each === 'fold') {
        folds.push(compileQueryLog(collection), compileQueryLog(collection));
      } else if (each.erase) {
        await removeUserSearches(collection, each.erase);
        searches = searches.filter(({ user }) => user !== each.erase);
      } else {
        await recordSearch(collection, each);
        searches.push(each);
      }
    }
    await Promise.all([...folds, compileQueryLog(collection)]);
    for (const scope of ['', 'a', 'b']) {
      expect(await weightsIn(collection, scope)).toEqual(weightsByCounting(searches, scope));
    }
    expect(await hasUncompiledSearches(collection)).toBe(false);
  });
  await fc.assert(property, { seed: 1, numRuns: 25 });
});

it('stores no user id and no sensitive query', async () => {
  const collection = newCollection();
  await recordSearch(collection, { query: 'rent', user: 'user-4711' });
  expect(await recordSearch(collection, { query: 'mail tenant@example.org', user: 'user-4711' })).toBe(false);
  const stored = (await collection.orderedSet(SEARCHES).scan({ limit: 100 })).join();
  expect(stored).toMatch(/rent/);
  expect(stored).not.toMatch(/user-4711|example/);
});

it('moves to another collection with each user still one user, who can still be erased', async () => {
  const [from, to] = [newCollection(), newCollection()];
  for (const user of ['u1', 'u2']) await recordSearch(from, { query: 'rent', user });
  await recordSearch(to, { query: 'deposit', user: 'u9' });
  const searches = new SearchImport(to);
  for await (const record of exportSearches(from)) await searches.add(JSON.parse(JSON.stringify(record)));
  await searches.finish();

  await recordSearch(to, { query: 'rent', user: 'u1' });
  await compileQueryLog(to);
  expect(await weightsIn(to, '')).toEqual({});
  await recordSearch(to, { query: 'rent', user: 'u3' });
  await compileQueryLog(to);
  expect(await weightsIn(to, '')).toEqual({ rent: 3 });
  expect(await removeUserSearches(to, 'u2')).toBe(1);
});

describe('looksSensitive', () => {
  it.each([
    'write to tenant@example.org',
    '4111 1111 1111 1111',
    '4111-1111-1111-1111 refund',
    'DE89 3704 0044 0532 0130 00',
    '000-12-3456',
    'password=opensesame',
    'postgres://app:opensesame@db',
    `AKIA${'EXAMPLE0'.repeat(2)}`,
    `ghp_${'a1'.repeat(18)}`,
    'd41d8cd98f00b204e9800998ecf8427e',
    'xK9mQ2vL8pR4tN7wZ3bY',
  ])('withholds %s', (query) => expect(looksSensitive(query)).toBe(true));

  it.each([
    'password reset',
    'api key rotation',
    'ISO 27001',
    '@property decorator',
    'gnutls_x509_crt_get_key_id',
    'TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256',
    'getElementsByTagNameNS',
    'CVE-2021-44228',
    '192.168.100.200',
    'token::kind',
    'Donaudampfschifffahrtsgesellschaft',
  ])('keeps %s', (query) => expect(looksSensitive(query)).toBe(false));
});
