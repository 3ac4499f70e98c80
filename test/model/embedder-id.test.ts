import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { RANKER_NAME } from '../../src/core/manifest.js';
import { SILENT } from '../../src/core/progress.js';
import { resolveSettings } from '../../src/infra/settings/settings.js';
import { isOutdated, modelsWith } from '../../src/ingest/outdated.js';
import { loadEmbedder } from '../../src/model/embedder.js';
import { embedderIdOf, isSameEmbedder } from '../../src/model/embedder-id.js';
import { EMBEDDER_FILES, fetchModel } from '../../src/model/files.js';
import { folderWith } from '../support/ingestion.js';
import { scratchFolder } from '../support/scratch.js';

const settings = resolveSettings();
const DEFAULT_NAME = 'all-MiniLM-L6-v2';

function embedderIn(name, content) {
  return join(folderWith(Object.fromEntries(EMBEDDER_FILES.map((file) => [join(name, file), content]))), name);
}

function needsEmbedding(madeBy, embedder) {
  const manifest = { generation: 1, models: { ranker: RANKER_NAME, embedder: madeBy } };
  return isOutdated({ generation: 1, manifest }, modelsWith(embedder));
}

it('tells embedders by their files, not by the names of their folders', () => {
  const made = embedderIdOf(embedderIn('model', 'one'));
  expect(needsEmbedding(made, embedderIn('model', 'two'))).toBe(true);
  expect(needsEmbedding(made, embedderIn('moved', 'one'))).toBe(false);
  expect(needsEmbedding(DEFAULT_NAME, embedderIn(DEFAULT_NAME, 'tuned'))).toBe(true);
  expect(needsEmbedding(DEFAULT_NAME, `other/${DEFAULT_NAME}`)).toBe(true);
});

it('goes by the name for a manifest with no fingerprint, and for a folder that only the workers have', () => {
  const folder = embedderIn('model', 'one');
  expect(needsEmbedding(DEFAULT_NAME, settings.embedder)).toBe(false);
  expect([needsEmbedding('model', folder), needsEmbedding('older', folder)]).toEqual([false, true]);
  expect(needsEmbedding(embedderIdOf(folder), join(scratchFolder(), 'model'))).toBe(false);
});

it('recognises a copy of the default embedder', async () => {
  const embedder = join(scratchFolder(), 'copy');
  cpSync(await fetchModel(settings.embedder, EMBEDDER_FILES, settings, SILENT), embedder, {
    recursive: true,
    dereference: true,
  });
  const { name } = await loadEmbedder({ ...settings, embedder }, SILENT);
  expect([DEFAULT_NAME, 'copy', 'other'].map((made) => isSameEmbedder(made, name))).toEqual([true, true, false]);
});
