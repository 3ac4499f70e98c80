import { join } from 'node:path';
import { expect, it, vi } from 'vitest';
import { InferencePool } from '../../src/search/inference/pool.js';
import { collectionWith, offered, openLibrary } from '../support/library.js';
import { scratchFolder } from '../support/scratch.js';

const GERMAN = {
  id: 'miete',
  text: 'Der Mieter zahlt die Miete und die Nebenkosten an den Vermieter, wenn sie fällig sind. Die Kündigungen sind schriftlich. '.repeat(
    9,
  ),
};

const german = async () => collectionWith(await openLibrary({ model: join(scratchFolder(), 'missing') }), [GERMAN]);

it('answers for a document that is not in English without the model, and says so', async () => {
  const complete = vi.spyOn(InferencePool.prototype, 'complete');
  const collection = await german();
  for (const document of [GERMAN.id, undefined]) {
    const { suggestions, mode } = await collection.suggest({ prefix: 'mie', document });
    expect([mode, suggestions.length > 0]).toEqual(['instant', true]);
  }
  expect(complete).not.toHaveBeenCalled();
});

it("blocks a term in the inflections of the document's language", async () => {
  const collection = await german();
  expect(await offered(collection, 'kün', GERMAN.id)).toContain('kündigungen');
  await collection.blocklist({ add: ['Kündigung'] });
  for (const scope of [GERMAN.id, undefined])
    expect((await offered(collection, 'kün', scope)).join()).not.toContain('kündig');
});
