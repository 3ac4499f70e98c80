import { join } from 'node:path';
import { beforeAll, expect, it } from 'vitest';
import { runCommand } from '../support/command.js';
import { collectionWith, LEASE, offered, openLibrary } from '../support/library.js';
import { scratchFolder } from '../support/scratch.js';

const data = scratchFolder();
let docqac;
beforeAll(async () => {
  docqac = await openLibrary({ data });
});

const ORIGINAL = { ...LEASE, text: `${LEASE.text} The falcon merger is near. The tenant earns nothing.` };
/** A word that goes, in another inflection; a phrase that goes, though its words stay; and words that were never there. */
const [WORD, PHRASE, UNRELATED] = ['date of falcons', 'tenant earns', 'dog policy'];
const LOG = [WORD, UNRELATED, 'damage'].map((query) => ({ query, document: 'lease', count: 5 }));

const put = (collection, document) => collection.put(document, { lexicalOnly: true });

async function redacted(name?) {
  const collection = await collectionWith(docqac, [ORIGINAL], name);
  for (const user of ['a', 'b', 'c']) await collection.logSearch({ query: PHRASE, document: 'lease', user });
  await collection.importQueries(LOG);
  await expectOffered(collection, [WORD, PHRASE, UNRELATED]);
  await put(collection, LEASE);
  return collection;
}

async function expectOffered(collection, expected) {
  for (const scope of ['lease', undefined]) {
    const lists = await Promise.all(['d', 'tenant'].map((prefix) => offered(collection, prefix, scope, { size: 50 })));
    expect([WORD, PHRASE, UNRELATED].filter((query) => lists.flat().includes(query))).toEqual(expected);
  }
}

it('withholds the searches for what an edit removed, through later edits and imports, until it is back', async () => {
  const collection = await redacted();
  await expectOffered(collection, [UNRELATED]);
  await put(collection, { ...LEASE, text: `${LEASE.text} Keys are extra.` });
  await collection.importQueries(LOG);
  await expectOffered(collection, [UNRELATED]);
  await put(collection, ORIGINAL);
  await expectOffered(collection, [WORD, PHRASE, UNRELATED]);
});

it('still erases a withheld search with its user', async () => {
  const collection = await redacted();
  expect([await collection.eraseUser('a'), await collection.eraseUser('a')]).toEqual([1, 0]);
});

it('exports withheld searches, and restores them as withheld', async () => {
  await redacted('exported');
  const file = join(scratchFolder(), 'backup.jsonl');
  await runCommand(['export', file, '--data', data, '--collection', 'exported']);
  const restored = docqac.collection('restored');
  await restored.ingest([file], { lexicalOnly: true });
  await restored.importQueries(file);
  await expectOffered(restored, [UNRELATED]);
  await put(restored, ORIGINAL);
  await expectOffered(restored, [WORD, PHRASE, UNRELATED]);
});
