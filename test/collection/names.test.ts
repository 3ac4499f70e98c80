import fc from 'fast-check';
import { beforeAll, expect, it, onTestFinished } from 'vitest';
import { MOST, nameCandidates } from '../../src/search/name-candidates.js';
import { openDeployment } from '../support/deployments.js';
import { fileOf } from '../support/ingestion.js';
import { openLibrary } from '../support/library.js';
import { scratchFolder } from '../support/scratch.js';

const piece = fc.constantFrom(
  'Lease',
  'release',
  'Straße',
  'résumé',
  '2024',
  "l'index",
  '契約',
  'a_b',
  '.',
  '/',
  '-',
  ' ',
  'C++',
);
const name = fc.array(piece, { minLength: 1, maxLength: 5 }).map((pieces) => pieces.join(''));
const PAGES = fc.sample(fc.tuple(name, name), { seed: 7, numRuns: 60 }).map(([id, title], n) => ({
  id: `${n}${id}x`,
  title: `T ${title}`.trim(),
  text: 'The lease of 2024 is no release.',
}));
const fold = (text) => text.normalize('NFKD').toUpperCase().replace(/\p{M}/gu, '');

const data = scratchFolder();
let docqac;
beforeAll(async () => {
  docqac = await openLibrary({ data });
  await docqac.collection().ingest([fileOf(PAGES)], { lexicalOnly: true });
});

async function listed(name) {
  const ids = [];
  for (let page = await docqac.collection().list({ name, size: 7 }); ; ) {
    ids.push(...page.documents.map(({ id }) => id));
    if (!page.next) return ids;
    page = await docqac.collection().list({ name, size: 7, after: page.next });
  }
}

it('lists by name what a scan of the ids and titles lists', async () => {
  const all = (await docqac.collection().list({ size: 100 })).documents;
  const typed = fc
    .tuple(name, fc.nat(4), fc.integer({ min: 3, max: 12 }))
    .map(([text, from, length]) => text.slice(from, from + length));
  const property = fc.asyncProperty(typed, async (text) => {
    const words = fold(text).match(/\S+/g) ?? [];
    const due = all.filter(({ id, title }) => words.every((word) => fold(`${id} ${title}`).includes(word)));
    expect(await listed(text)).toEqual(due.map(({ id }) => id));
  });
  await fc.assert(property, { seed: 8, numRuns: 150 });
});

it('lists by name a document that failed, which the index lacks', async () => {
  await docqac
    .collection()
    .put({ id: 'broken.pdf', bytes: Buffer.from('%PDF-1.4 cut') })
    .catch(() => {});
  expect(await listed('broken')).toEqual(['broken.pdf']);
});

it('leaves letters that too many words hold to the scan', async () => {
  const { store, close } = await openDeployment({ data });
  const found = [];
  for (const count of [MOST.wordsWithLetters, MOST.wordsWithLetters + 1]) {
    const text = Array.from({ length: count }, (_, n) => `zeta${n}`).join(' ');
    await docqac.collection(`c${count}`).put({ id: 'a', text }, { lexicalOnly: true });
    // A search waits until a new collection's index is whole.
    await docqac.collection(`c${count}`).search({ query: 'zeta1' });
    found.push(await nameCandidates(store.collection(`c${count}`), ['ZETA']));
  }
  await close();
  expect(found).toEqual([[], ['a']]);
});

it('leaves a name that too many documents have to the scan', async () => {
  const { store, close } = await openDeployment({ data });
  const { candidates } = MOST;
  onTestFinished(() => Object.assign(MOST, { candidates }) && close());
  await docqac.collection().search({ query: 'lease' });
  const find = () => nameCandidates(store.collection('default'), ['LEASE']);
  const ids = await find();
  MOST.candidates = ids.length;
  expect(await find()).toEqual(ids);
  MOST.candidates--;
  expect(await find()).toBeUndefined();
});
