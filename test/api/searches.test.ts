import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, it } from 'vitest';
import { collectionWith, LEASE, offered, openLibrary, RECIPE } from '../support/library.js';
import { scratchFolder } from '../support/scratch.js';

let docqac;
beforeAll(async () => {
  docqac = await openLibrary();
});

const QUERY = 'parking for the landlord';
const WITHIN_FIVE_SECONDS = { timeout: 5000 };

async function searchAs(collection, users, query = QUERY) {
  for (const user of users) await collection.logSearch({ query, document: 'lease', user });
}

/** An import ends with a fold, which takes in every search that is waiting. */
const fold = (collection) => collection.importQueries([]);

describe('posted searches', () => {
  it('stay private until a third user makes them, however each spells them', async () => {
    const collection = await collectionWith(docqac, [LEASE]);
    await searchAs(collection, ['u1', 'u1', 'u1', 'u2']);
    await fold(collection);
    for (const scope of ['lease', undefined]) expect(await offered(collection, 'par', scope)).not.toContain(QUERY);
    await searchAs(collection, ['u3'], '  Parking for  the LANDLORD ');
    for (const scope of ['lease', undefined]) {
      await expect.poll(() => offered(collection, 'par', scope), WITHIN_FIVE_SECONDS).toContain(QUERY);
    }
  });

  it('count the user whom the credential names, not the one that is claimed', async () => {
    const collection = await collectionWith(docqac, [LEASE], 'claimed');
    const reader = docqac.collection('claimed', { user: 'u1', isAdmin: false, restrictionIn: async () => undefined });
    await searchAs(reader, ['u1', 'u2', 'u3']);
    await fold(collection);
    expect(await offered(collection, 'par', 'lease')).not.toContain(QUERY);
  });

  it('go when their user is erased', async () => {
    const collection = await collectionWith(docqac, [LEASE]);
    await searchAs(collection, ['u1', 'u2', 'u3']);
    await fold(collection);
    expect(await offered(collection, 'par', 'lease')).toContain(QUERY);
    expect(await collection.eraseUser('u2')).toBe(1);
    for (const scope of ['lease', undefined]) expect(await offered(collection, 'par', scope)).not.toContain(QUERY);
  });

  it('go with their document, and do not come back with its id', async () => {
    const collection = await collectionWith(docqac, [LEASE, RECIPE]);
    await searchAs(collection, ['u1', 'u2', 'u3']);
    await fold(collection);
    await collection.delete('lease');
    expect(await offered(collection, 'par')).not.toContain(QUERY);
    await collection.put(LEASE, { lexicalOnly: true });
    expect(await offered(collection, 'par', 'lease')).not.toContain(QUERY);
  });

  it('need a user, a text and a document that exists', async () => {
    const collection = await collectionWith(docqac, [LEASE]);
    await expect(collection.logSearch({ query: 'rent' })).rejects.toThrow(/names no user/);
    await expect(collection.logSearch({ query: ' ', user: 'u1' })).rejects.toThrow(/query is empty/);
    await expect(collection.logSearch({ query: 'rent', user: 'u1', document: 'x' })).rejects.toThrow(/no document "x"/);
  });
});

describe('an imported log', () => {
  it('answers with no document in the collection, by count, and older searches weigh less', async () => {
    const collection = docqac.collection('log-only');
    const lastYear = new Date(Date.now() - 365 * 86_400_000).toISOString();
    await collection.importQueries([
      { query: 'tax forms', count: 50, day: lastYear },
      { query: 'tax refund', count: 10 },
      ...Array(7).fill({ query: 'tax rates' }),
    ]);
    expect(await offered(collection, 'tax')).toEqual(['tax refund', 'tax rates', 'tax forms']);
  });

  it('changes nothing when it is imported again', async () => {
    const collection = docqac.collection('twice');
    await collection.importQueries([{ query: 'tax rates', count: 3 }]);
    for (const _ of [1, 2]) await collection.importQueries([{ query: 'tax refund', count: 2 }]);
    expect(await offered(collection, 'tax')).toEqual(['tax rates', 'tax refund']);
  });

  it('is offered in a document only where it fits', async () => {
    const collection = await collectionWith(docqac, [LEASE, RECIPE]);
    await collection.importQueries([{ query: 'salt for sourdough', count: 500 }]);
    expect(await offered(collection, 'sa', 'recipe')).toContain('salt for sourdough');
    expect(await offered(collection, 'sa', 'lease')).not.toContain('salt for sourdough');
  });

  it('keeps the threshold for rows that name a user, leaves secrets out, and lists bad rows', async () => {
    const file = join(scratchFolder(), 'log.csv');
    writeFileSync(file, 'Query;Count;User\ntax rates;4;\ntax secret plan;9;u1\ntax@example.org;9;\ntax forms;many;\n');
    const collection = docqac.collection('from-file');
    const report = await collection.importQueries(file);
    expect(report).toMatchObject({
      imported: 2,
      withheld: 1,
      failures: [{ line: 5, error: { code: 'invalid_input' } }],
    });
    expect(await offered(collection, 'tax')).toEqual(['tax rates']);
  });

  it('is merged in a child process when it is large', async () => {
    const collection = docqac.collection('large');
    await collection.importQueries(Array.from({ length: 1500 }, (_, n) => ({ query: `form ${n}`, count: n + 1 })));
    expect(await offered(collection, 'form', undefined, { size: 2 })).toEqual(['form 1499', 'form 1498']);
  });

  it('names a file that is missing', async () => {
    await expect(docqac.collection().importQueries('no-such.csv')).rejects.toThrow(/Cannot import no-such\.csv/);
  });
});
