import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { readFile } from '../../../src/ingest/readers/read-file.js';
import { collectionWith, offered, openLibrary } from '../../support/library.js';

const fixture = (name) => readFileSync(new URL(`fixtures/${name}`, import.meta.url));
const cases = String(fixture('cases.jsonl'))
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line));

const documents = [];
for (const id of new Set(cases.map(({ file }) => file))) documents.push({ id, ...(await readFile(id, fixture(id))) });
const collection = await collectionWith(await openLibrary(), documents);

const ROUTES = {
  text: (file) => documents.find(({ id }) => id === file).text,
  suggest: async (file, q) => (await offered(collection, q, file)).join('\n'),
  passages: async (document, query) => (await collection.passages({ query, document })).passages[0]?.snippet,
};

it.each(cases)('$kind: $route of $file has $want', async ({ route, file, q, want, never }) => {
  const found = await ROUTES[route](file, q);
  expect(found).toMatch(new RegExp(want, 'i'));
  if (never) expect(found).not.toMatch(new RegExp(never, 'i'));
});
