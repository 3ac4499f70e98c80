import { afterAll } from 'vitest';
import { open } from '../../src/server/library.js';
import { scratchFolder } from './scratch.js';

export const LEASE = {
  id: 'lease',
  title: 'Workshop lease',
  url: 'https://example.org/lease',
  text: `# Workshop lease

## Indemnity

The indemnity clause protects the landlord. Under the indemnity clause, the tenant pays for damage to the workshop.

## Renewal

A lease renewal must be asked for in writing. The lease renewal lasts three years. Late notice of a lease renewal is void.

## Deposit

The security deposit is held by the landlord. The security deposit earns interest. Parking is free for the tenant.`,
};

export const RECIPE = {
  id: 'recipe',
  title: 'Sourdough bread',
  text: 'Feed the sourdough starter at night. The sourdough starter must be lively. Add sea salt and bake the loaf.',
};

const opened = [];
afterAll(() => Promise.all(opened.map((docqac) => docqac.close())));

/** The library on an empty data folder, closed when the test file ends. */
export async function openLibrary(options = {}) {
  opened.push(await open({ data: scratchFolder(), concurrency: 1, logLevel: 'silent', port: 0, ...options }));
  return opened.at(-1);
}

let collections = 0;

/** A new collection that holds these documents, not embedded. */
export async function collectionWith(docqac, documents, name = `test-${collections++}`) {
  const collection = docqac.collection(name);
  await Promise.all(documents.map((document) => collection.put(document, { lexicalOnly: true })));
  return collection;
}

/** The instant suggestions' texts, in lower case. */
export async function offered(collection, prefix, document, more = {}) {
  const { suggestions } = await collection.suggest({ prefix, document, mode: 'instant', ...more });
  return suggestions.map(({ text }) => text.toLowerCase());
}
