import { mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, it, vi } from 'vitest';
import { SILENT } from '../../src/core/progress.js';
import { createRanking } from '../../src/decoder/guided/ranking.js';
import { ServedAdapters, trainedAdapterPath } from '../../src/search/inference/served-adapters.js';
import { writeSafetensors } from '../model/safetensors-writer.js';
import { collectionWith, LEASE, openLibrary } from '../support/library.js';
import { scratchFolder } from '../support/scratch.js';

/** It changes no weight, but its ranking turns the tries' order round. */
function writeAdapter(path, metadata = {}) {
  const ranking = JSON.stringify(createRanking((name) => (name === 'byTries' ? -100 : 0)));
  mkdirSync(dirname(path), { recursive: true });
  writeSafetensors(path, {}, { format: '1', base: 'google-t5/t5-small', ranking, ...metadata });
  return path;
}

const pathsOf = (adapters, names) => Promise.all(names.map((name) => adapters.pathFor(name, async () => names)));

it('serves an adapter to its own collection, and the shipped one to the others', async () => {
  const data = scratchFolder();
  writeAdapter(trainedAdapterPath({ data }, 'own'), { collection: 'own' });
  const answerOf = async (docqac, name) => {
    const collection = await collectionWith(docqac, [LEASE], name);
    const { suggestions, mode } = await collection.suggest({ prefix: 'l', document: 'lease' });
    expect(mode).toBe('guided');
    return suggestions.map(({ text }) => text);
  };
  const shipped = await answerOf(await openLibrary(), 'other');
  const docqac = await openLibrary({ data });
  expect(await answerOf(docqac, 'own')).not.toEqual(shipped);
  expect(await answerOf(docqac, 'other')).toEqual(shipped);
});

it('gives a named adapter to the collection that it was trained for, or that is being measured', async () => {
  const data = scratchFolder();
  const [, kept] = ['a', 'b'].map((name) => writeAdapter(trainedAdapterPath({ data }, name)));
  const adapter = writeAdapter(join(scratchFolder(), 'file'), { collection: 'a' });
  expect(await pathsOf(new ServedAdapters({ data, adapter }, SILENT), ['a', 'b', 'c'])).toEqual([
    adapter,
    kept,
    undefined,
  ]);
  expect(await pathsOf(new ServedAdapters({ data, adapter }, SILENT, 'c'), ['c'])).toEqual([adapter]);
});

it('uses an adapter that names no collection only where there is just one, and says so once', async () => {
  const data = scratchFolder();
  const path = writeAdapter(join(data, 'adapter.safetensors'));
  for (const settings of [{ data }, { data: scratchFolder(), adapter: path }]) {
    const notice = vi.fn();
    const adapters = new ServedAdapters(settings, { ...SILENT, notice });
    expect(await pathsOf(adapters, ['a'])).toEqual([path]);
    expect(await pathsOf(adapters, ['a', 'b'])).toEqual([undefined, undefined]);
    expect(notice.mock.calls).toEqual([[expect.stringContaining('adapters/COLLECTION.safetensors')]]);
  }
});
